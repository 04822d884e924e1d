// Writes values as YAML text, in the style of the manual: sections as blocks, and each entry on one line.
import { Document, visit } from "yaml";
import { isObject, type Json, type JsonObject } from "../base/json.ts";
import { printable } from "../base/text.ts";

/** Text that needs no quotes to be read by a person. The library still quotes what YAML would misread, such as `007`. */
const PLAIN_WORDS = /^[\p{L}\p{N}°][\p{L}\p{N}\p{M}_ ./-]*$/u;

/** Writes a value on one line. Whatever characters its text holds, it is safe to print, and parses to the same value. */
export function asInline(value: Json): string {
  const document = new Document(value, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  visit(document, {
    Map(_, map) {
      map.flow = true;
    },
    Seq(_, list) {
      list.flow = true;
    },
    Scalar(_, scalar) {
      if (typeof scalar.value === "string" && !PLAIN_WORDS.test(scalar.value)) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return printable(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).trimEnd());
}

/** A section holds only other sections, entries or lists. */
const isSection = (value: Json): value is JsonObject =>
  isObject(value) && Object.keys(value).length > 0 && Object.values(value).every((inner) => typeof inner === "object");

/** Writes the keys of a mapping as the lines of a block, in which each level is indented by `step`. */
export function asBlock(mapping: JsonObject, step = "  "): string[] {
  return Object.entries(mapping).flatMap(([key, value]) =>
    isSection(value)
      ? [`${asInline(key)}:`, ...asBlock(value, step).map((line) => step + line)]
      : [`${asInline(key)}: ${asInline(value)}`],
  );
}
