// Edits settings in JSON as text, so that the user's comments and layout survive.
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parseTree,
  visit,
} from "jsonc-parser";
import { attempt } from "../../../adapters/hosts/shared/files.ts";
import { equal, isObject, type Json, type JsonObject } from "../../../core/base/json.ts";
import { show } from "../../../core/base/text.ts";
import { readText } from "../../home/files.ts";
import type { Entries } from "./connector.ts";

type Change = (settings: JsonObject) => void;

/** A value to put at a path. Undefined removes what is there. */
type Assignment = [path: JSONPath, value: Json | undefined];

/** Returns our entries in a JSON file, given the two functions that change the parsed settings. */
export function jsonEntries(
  add: (settings: JsonObject, credential: string, unusualFile?: string) => void,
  remove: Change,
): Entries {
  const isBlank = (text: string) => text.trim() === "";
  return {
    addTo: (text, { credential, unusualFile }) =>
      editSettings(isBlank(text) ? "{}\n" : text, (settings) => add(settings, credential, unusualFile)),
    removeFrom: (text) => (isBlank(text) ? text : editSettings(text, remove)),
  };
}

/** Warns of comments and trailing commas, for a host that may not accept them. */
export const plainJsonAdvice = (file: string | undefined): string[] =>
  file === undefined || attempt(() => JSON.parse(readText(file))) !== undefined
    ? []
    : [
        `${file} has comments or trailing commas. A host that reads only plain JSON will not load it, and so will run without Skillguard.`,
      ];

/** Rewrites only the values that `change` alters, then reads the result back to check that nothing else was lost. */
function editSettings(text: string, change: Change): string {
  const wanted = parseSettings(text);
  change(wanted);

  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length, eol: "\n" };
  const fragile = fragileTokens(text);
  // A key that is added last would come between the key before it and a comment on that key's line.
  const getInsertionIndex = (keys: string[]) => (fragile.length > 0 ? 0 : keys.length);
  let edited = text;
  for (const [path, value] of assignments(parseSettings(text), wanted, []))
    edited =
      value === undefined
        ? without(edited, path)
        : applyEdits(edited, modify(edited, path, value, { formattingOptions, getInsertionIndex }));

  const readBack = attempt(() => parseSettings(edited));
  if (!equal(readBack, wanted) || !equal(fragileTokens(edited), fragile))
    throw new Error("the edit would lose a comment or change another setting");
  return edited;
}

/** Cuts out one property or item, and one comma. The library's own removal also cuts the comments next to it. */
function without(text: string, path: JSONPath): string {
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

/** Parses settings that may have comments and trailing commas. Throws if they are not one unambiguous object. */
export function parseSettings(text: string): JsonObject {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0]) throw new Error(`line ${text.slice(0, errors[0].offset).split("\n").length} is not valid JSON`);
  if (root?.type !== "object") throw new Error("it is not an object");
  refuseDuplicateKeys(root);
  return getNodeValue(root);
}

/** With a key given twice, we might edit one copy while the host reads the other. */
function refuseDuplicateKeys({ type, children = [] }: Node): void {
  const keys = type === "object" ? children.map((property) => property.children?.[0]?.value) : [];
  const repeated = keys.find((key, index) => keys.indexOf(key) !== index);
  if (repeated !== undefined) throw new Error(`it has the key ${show(repeated)} twice`);
  for (const child of children) refuseDuplicateKeys(child);
}

/** Lists the text that parsing does not keep: comments, and numbers too long to be written back exactly. */
function fragileTokens(text: string): string[] {
  const tokens: string[] = [];
  const keep = (offset: number, length: number) => void tokens.push(text.slice(offset, offset + length));
  visit(text, {
    // An edit may indent the lines of a comment differently.
    onComment: (offset, length) => void tokens.push(text.slice(offset, offset + length).replace(/\s+/g, " ")),
    onLiteralValue: (value, offset, length) =>
      typeof value === "number" && length > 15 ? keep(offset, length) : undefined,
  });
  return tokens.sort();
}

/** Lists the assignments that turn `before` into `after`, in the order in which to make them. */
function assignments(before: Json | undefined, after: Json | undefined, path: JSONPath): Assignment[] {
  if (equal(before, after)) return [];
  if (isObject(before) && isObject(after))
    return Object.keys({ ...before, ...after }).flatMap((key) => assignments(before[key], after[key], [...path, key]));
  if (!Array.isArray(before) || !Array.isArray(after)) return [[path, after]];

  if (before.length === after.length) return before.flatMap((item, at) => assignments(item, after[at], [...path, at]));

  // In a list, the items that stay are not touched. New items are appended, and then the others removed, last first.
  const removals: Assignment[] = [];
  let kept = 0;
  for (const [index, item] of before.entries()) {
    if (equal(item, after[kept])) kept++;
    else removals.unshift([[...path, index], undefined]);
  }
  return [...after.slice(kept).map((item): Assignment => [[...path, -1], item]), ...removals];
}
