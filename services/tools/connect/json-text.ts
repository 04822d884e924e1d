// Changes one value in the text of a JSON file, and not a character around it. The library's own edits lay out the lines
// next to the value anew, and cut the comments there.
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  type Node,
  parseTree,
  stripComments,
} from "jsonc-parser";
import type { Json } from "../../../core/base/json.ts";

const lineStartOf = (text: string, offset: number) => text.lastIndexOf("\n", offset - 1) + 1;
const indentAt = (text: string, offset: number) => /^[ \t]*/.exec(text.slice(lineStartOf(text, offset)))?.[0] ?? "";

/** Puts a value at a path. The path's last step may be a new key, or -1 for the end of a list. */
export function withValue(text: string, path: JSONPath, value: Json): string {
  const root = parseTree(text);
  const holder = root && findNodeAtLocation(root, path.slice(0, -1));
  if (!root || !holder) return text;
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const laidOut = (indent: string) => JSON.stringify(value, null, step).replaceAll("\n", `\n${indent}`);
  const old = findNodeAtLocation(root, path);
  if (old) return text.slice(0, old.offset) + laidOut(indentAt(text, old.offset)) + text.slice(old.offset + old.length);

  const key = holder.type === "object" ? `${JSON.stringify(path.at(-1))}: ` : "";
  const last = holder.children?.at(-1);
  const closer = holder.offset + holder.length - 1;
  // The new entry comes after any comment that follows the last one.
  const end = text.slice(0, closer).trimEnd().length;
  const endsLine = text.slice(end, closer).includes("\n");
  const outer = indentAt(text, holder.offset);
  const indent = outer + step;
  const onItsOwnLine = `\n${indent}${key}${laidOut(indent)}`;
  if (!last) return text.slice(0, end) + onItsOwnLine + (endsLine ? "" : `\n${outer}`) + text.slice(end);

  // In a file with comments, a new key goes first, so that not even a comma is added to a line of the user's.
  const afterOpener = holder.offset + 1;
  if (key && text[afterOpener] === "\n" && stripComments(text) !== text)
    return `${text.slice(0, afterOpener)}${onItsOwnLine},${text.slice(afterOpener)}`;

  const added = endsLine ? onItsOwnLine : key + JSON.stringify(value);
  if (commaAfter(text, last) !== undefined) return `${text.slice(0, end)}${added},${text.slice(end)}`;
  const lastEnd = last.offset + last.length;
  return `${text.slice(0, lastEnd)},${text.slice(lastEnd, end)}${added}${text.slice(end)}`;
}

/** Cuts out one property or item, and one comma. */
export function without(text: string, path: JSONPath): string {
  const root = parseTree(text);
  const value = root && findNodeAtLocation(root, path);
  const node = value?.parent?.type === "property" ? value.parent : value;
  if (!node) return text;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous && commaAfter(text, previous));
  const before = text.slice(0, node.offset);
  const after = text.slice(node.offset + node.length);
  // The line break before the node goes too, but only if the node ends its line: it may be what ends a comment.
  const start = /^,?\n/.test(after) ? before.trimEnd().length : node.offset;
  const cuts = [{ offset: start, length: node.offset + node.length - start, content: "" }];
  return applyEdits(text, comma === undefined ? cuts : [...cuts, { offset: comma, length: 1, content: "" }]);
}

function commaAfter(text: string, { offset, length }: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
