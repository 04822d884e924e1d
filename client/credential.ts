import { parseAs } from "../core/input/validate.ts";
import { Credential } from "../core/protocol/credential.ts";
import { readCredentialJson } from "./credential-file.ts";

/** Reads a credential file, and checks its fields. */
export async function readCredential(file: string): Promise<Credential> {
  return parseAs(Credential, await readCredentialJson(file), `${file} is not a credential`);
}
