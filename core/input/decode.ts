import { SkillguardError } from "../base/errors.ts";

/**
 * Decodes a text file, and turns every line ending into `\n`. The file must be UTF-8, or UTF-16 with a byte-order mark
 * (which is what Windows PowerShell writes).
 */
export function decodeText(bytes: Uint8Array, file: string): string {
  return decodeAsWritten(bytes, file).replace(/\r\n?/g, "\n");
}

/** Decodes a text file that is about to be edited, and keeps its line endings. */
export function decodeAsWritten(bytes: Uint8Array, file: string): string {
  const marked = encodingByMark(bytes);
  // Plain English in UTF-16 is also valid UTF-8, with a zero byte beside each letter. It would decode into nonsense.
  if (!marked && bytes.includes(0)) {
    throw new SkillguardError(
      "invalid",
      `${file} holds zero bytes, so it is UTF-16 with no byte-order mark, or UTF-32, or damaged. Save it as UTF-8.`,
    );
  }
  const encoding = marked ?? "UTF-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new SkillguardError("invalid", `${file} is not valid ${encoding}. Save it as UTF-8.`, { cause });
  }
}

/** Encodes a file's new text in the encoding of its `original` bytes, with a byte-order mark if those had one. */
export function encodeLike(original: Uint8Array, text: string): Uint8Array {
  const marked = encodingByMark(original);
  const bytes = Buffer.from(marked ? `\ufeff${text}` : text, marked?.startsWith("UTF-16") ? "utf16le" : "utf8");
  return marked === "UTF-16BE" ? bytes.swap16() : bytes;
}

/** The encoding that a byte-order mark declares. TextDecoder strips a mark, but does not choose its encoding by it. */
function encodingByMark([first, second, third, fourth]: Uint8Array): string | undefined {
  if (first === 0xef && second === 0xbb && third === 0xbf) return "UTF-8";
  if (first === 0xfe && second === 0xff) return "UTF-16BE";
  // The mark of UTF-32LE begins with the mark of UTF-16LE.
  if (first === 0xff && second === 0xfe && (third !== 0 || fourth !== 0)) return "UTF-16LE";
  return undefined;
}
