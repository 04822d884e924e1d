// Edits one top-level section of a YAML file. Only that section is written anew, so the rest keeps its very bytes.
import { Document, isMap, isNode, isScalar, Lexer, parseDocument } from "yaml";
import { equal, type JsonObject } from "../../../core/base/json.ts";

/** Reads a whole file. Hosts that are written in Python follow YAML 1.1, in which `yes` is true. */
export function parseYamlSettings(text: string): JsonObject {
  return parse(text).toJS() ?? {};
}

function parse(text: string): Document {
  const document = parseDocument(text, { version: "1.1" });
  const [error] = document.errors;
  if (error) throw new Error(`line ${error.linePos?.[0].line} is not valid YAML`);
  if (isScalar(document.contents) && document.contents.value === null) document.contents = null;
  if (document.contents !== null && !isMap(document.contents)) throw new Error("it is not a mapping");
  return document;
}

/** Calls `change` with a document that holds only the section, if there is one, and returns the file's new text. */
export function editYamlSection(original: string, key: string, change: (section: Document) => void): string {
  const text = original === "" || original.endsWith("\n") ? original : `${original}\n`;
  const [start, end] = rangeOf(key, text) ?? [text.length, text.length];
  const old = text.slice(start, end);
  const section = old === "" ? new Document({}) : parse(old);
  change(section);

  const indent = /^ +(?=\w)/m.exec(old)?.[0].length ?? 2;
  const indentSeq = !/^( *)\w+:.*\n\1- /m.test(old);
  const style = { indent, indentSeq, lineWidth: 0, flowCollectionPadding: false };
  const edited = text.slice(0, start) + (section.has(key) ? section.toString(style) : "") + text.slice(end);

  const { [key]: _, ...others } = parseYamlSettings(text);
  const isIntact = equal(parseYamlSettings(edited), { ...others, ...section.toJS() });
  if (!isIntact || !equal(commentsIn(edited), commentsIn(text)))
    throw new Error("the edit would lose a comment or change another setting");
  return edited;
}

const commentsIn = (text: string) => [...new Lexer().lex(text)].filter((token) => token.startsWith("#")).sort();

/** Returns where the section's first line begins and its last line ends. */
function rangeOf(key: string, text: string): [number, number] | undefined {
  const { contents } = parse(text);
  if (!isMap(contents)) return undefined;
  if (contents.flow) throw new Error("it is written in braces, and not as a block");
  const pair = contents.items.find((item) => isScalar(item.key) && item.key.value === key);
  const [first, last] = [pair?.key, pair?.value].map((node) => (isNode(node) ? node.range : undefined));
  return first && last ? [first[0], text.indexOf("\n", last[1] - 1) + 1] : undefined;
}
