import { readFile } from "node:fs/promises";
import { messageOf, SkillguardError } from "../core/base/errors.ts";
import { decodeText } from "../core/input/decode.ts";
import { parseAs } from "../core/input/validate.ts";
import { Credential } from "../core/protocol/credential.ts";

export async function readCredential(file: string): Promise<Credential> {
  // Any error about such a "path" would quote the keys.
  if (file.includes("nkey_seed")) throw new SkillguardError("invalid", "give a credential's path, or its JSON parsed");
  const bytes = await readFile(file).catch((cause) => {
    throw new SkillguardError("invalid", `cannot read the credential: ${messageOf(cause)}`, { cause });
  });
  let content: unknown;
  try {
    content = JSON.parse(decodeText(bytes, file));
  } catch {
    // Not the parser's own message, which quotes the file.
    throw new SkillguardError("invalid", `${file} is not a credential: it is not valid JSON`);
  }
  return parseAs(Credential, content, `${file} is not a credential`);
}
