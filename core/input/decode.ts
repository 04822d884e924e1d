import { SkillguardError } from "../base/errors.ts";

/** Reads a file as any editor may have saved it: UTF-8 or UTF-16, with or without a BOM, any line ending. */
export function decodeText(bytes: Uint8Array, file: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch (cause) {
    throw new SkillguardError("invalid", `${file} is not valid ${encoding.toUpperCase()}. Save it as UTF-8.`, {
      cause,
    });
  }
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  return "utf-8";
}
