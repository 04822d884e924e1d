import { readFile } from "node:fs/promises";
import { messageOf, SkillguardError } from "../core/base/errors.ts";
import { decodeText } from "../core/input/decode.ts";

/**
 * Reads a credential file as JSON, without checking its fields. No error quotes the file, which holds keys.
 * This is apart from `readCredential` so that the hook and the command line can start without loading zod.
 */
export async function readCredentialJson(file: string): Promise<unknown> {
  // A caller may pass the credential's text by mistake, and any error about such a "path" would quote the keys.
  if (file.includes("nkey_seed")) throw new SkillguardError("invalid", "give a credential's path, or its JSON parsed");
  const bytes = await readFile(file).catch((cause) => {
    throw new SkillguardError("invalid", `cannot read the credential: ${messageOf(cause)}`, { cause });
  });
  try {
    return JSON.parse(decodeText(bytes, file));
  } catch {
    // The parser's own message would quote the file.
    throw new SkillguardError("invalid", `${file} is not a credential: it is not valid JSON`);
  }
}
