// Adds a next step to an error about a file, when the way that the value was written shows what its author meant.
import { type Document, isCollection, isMap, isScalar, isSeq, type Node } from "yaml";
import { show } from "../base/text.ts";
import { parseDuration } from "../base/time.ts";
import type { Issue } from "./issues.ts";

/** Returns an issue's message, with advice if there is any. `node` is the node that the issue points at. */
export function withAdvice(issue: Issue, node: Node | undefined, document: Document): string {
  const advice = issue.inKey ? adviceOnKey(issue, document) : adviceOnValue(issue.message, node);
  return advice ? `${issue.message}${/[.?]$/.test(issue.message) ? "" : "."} ${advice}` : issue.message;
}

/** In `{ say: Sorry, not today }`, YAML ends the text at the comma, and reads `not today` as a key with no value. */
function adviceOnKey({ path }: Issue, document: Document): string | undefined {
  const map = document.getIn(path.slice(0, -1), true);
  if (!isMap(map) || !map.flow) return undefined;
  const index = map.items.findIndex(({ key }) => isScalar(key) && key.value === path.at(-1));
  const isCutOff = index > 0 && map.items[index]?.value === null;
  return isCutOff ? "Inside { }, a comma ends a value. If this is the rest of a text, quote the whole text" : undefined;
}

function adviceOnValue(message: string, node: Node | undefined): string | undefined {
  const isWritten = isCollection(node) || (isScalar(node) && node.value !== null);
  if (isWritten && message.includes("must be a list, not"))
    return "Put it in square brackets, even if it is the only item";
  if (isSeq(node) && node.items.length === 1 && /must be (an object|a string), not/.test(message))
    return "Write the one item by itself, with no square brackets and no dash";
  if (!isScalar(node)) return undefined;
  if (typeof node.value === "string")
    return /must be a (whole )?number, not/.test(message) ? adviceOnNumber(node.value) : undefined;
  // YAML has read an unquoted value as something other than text.
  const wantsText = /must be (a string|text)|a number is out of range/.test(message);
  return node.source && wantsText ? `If it is text, quote it: ${show(node.source)}` : undefined;
}

function adviceOnNumber(text: string): string | undefined {
  const seconds = parseDuration(text);
  if (seconds !== undefined) return `If it is a time, write it in seconds: ${seconds}`;
  const [, number] = /^(-?\d+(?:\.\d+)?) ?(?:°[CF]?|%)?$/.exec(text) ?? [];
  return number && `Write the number alone, with no quotes and no unit: ${number}`;
}
