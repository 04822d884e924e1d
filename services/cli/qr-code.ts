import { renderUnicodeCompact } from "uqr";

/** Blocks are the light squares of the code. Fixed colours keep them light, whatever the terminal's own theme is. */
const WHITE_ON_BLACK = "\u001b[38;5;231;48;5;16m";
const RESET = "\u001b[0m";
/** The light margin that the QR standard asks for, in squares. */
const QUIET_ZONE = 4;

/** Draws text as a QR code for a terminal. The result holds blocks and colours only, and none of the text. */
export function drawQrCode(text: string): string {
  const rows = renderUnicodeCompact(text, { border: QUIET_ZONE }).split("\n");
  return rows.map((row) => `${WHITE_ON_BLACK}${row}${RESET}\n`).join("");
}
