// Edits a host's settings file in place, so that the user's comments and layout survive.
import { copyFileSync, existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import {
  applyEdits,
  getNodeValue,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parseTree,
  visit,
} from "jsonc-parser";
import { attempt } from "../../../adapters/hosts/shared/files.ts";
import { messageOf, SkillguardError } from "../../../core/base/errors.ts";
import { equal, isObject, type Json, type JsonObject } from "../../../core/base/json.ts";
import { show } from "../../../core/base/text.ts";
import { readText, writePrivate } from "../../home/files.ts";

type Change = (settings: JsonObject) => void;

/** A value to put at a path. Undefined removes what is there. */
type Assignment = [path: JSONPath, value: Json | undefined];

export interface EditResult {
  changed: boolean;
  /** False if the file has comments or trailing commas, which not every host accepts. */
  isPlainJson: boolean;
}

/**
 * Applies `change` to the settings in a file, and keeps the old file as `<file>.before-skillguard`. If the file cannot
 * be edited safely, this throws and leaves it alone. `newFileMode` applies only if the file does not exist yet.
 */
export function editSettingsFile(file: string, change: Change, newFileMode?: number): EditResult {
  const exists = existsSync(file);
  const text = exists ? readText(file) : "";
  let edited: string;
  try {
    edited = editSettings(text.trim() === "" ? "{}\n" : text, change);
  } catch (cause) {
    const message = `${file} was left as it is: ${messageOf(cause)}. Leave out --write, and merge by hand`;
    throw new SkillguardError("invalid", message, { cause });
  }
  const result = { changed: edited !== text, isPlainJson: attempt(() => JSON.parse(edited)) !== undefined };
  if (!result.changed) return result;

  // `readText` has turned every line ending into a line feed.
  const lineEnding = exists && readFileSync(file).includes("\r\n") ? "\r\n" : "\n";
  mkdirSync(dirname(file), { recursive: true });
  if (exists) copyFileSync(file, `${file}.before-skillguard`);
  writePrivate(file, edited.replaceAll("\n", lineEnding), exists ? statSync(file).mode : newFileMode);
  return result;
}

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
    edited = applyEdits(edited, modify(edited, path, value, { formattingOptions, getInsertionIndex }));

  const readBack = attempt(() => parseSettings(edited));
  if (!equal(readBack, wanted) || !equal(fragileTokens(edited), fragile))
    throw new Error("the edit would lose a comment or change another setting");
  return edited;
}

function parseSettings(text: string): JsonObject {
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

  // In a list, the items that stay are not touched. New items are appended, and then the others removed, last first.
  const removals: Assignment[] = [];
  let kept = 0;
  for (const [index, item] of before.entries()) {
    if (equal(item, after[kept])) kept++;
    else removals.unshift([[...path, index], undefined]);
  }
  return [...after.slice(kept).map((item): Assignment => [[...path, -1], item]), ...removals];
}
