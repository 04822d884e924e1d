import {
  type Document,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import type { z } from "zod";
import { messageOf } from "../base/errors.ts";
import { show } from "../base/text.ts";
import { FileError, type Issue, type LocatedIssue } from "./issues.ts";
import { findLimitBreach, MAX_DEPTH } from "./json-limits.ts";
import { validate } from "./validate.ts";

/** A parsed YAML or JSON file that can still point at its own lines. */
interface Source {
  value: unknown;
  locate(flaw: Issue): LocatedIssue;
  /** Throws a `FileError` that names each place that does not fit. */
  as<T>(schema: z.ZodType<T>): T;
}

/** Says whether an unquoted number or boolean under these keys is to be kept as the text that was written. */
type IsVerbatim = (keys: string[], written: string) => boolean;

/** JSON is read as the YAML subset that it is, so both get positions and both refuse duplicate keys. */
export function parseSource(text: string, file: string, isVerbatim?: IsVerbatim): Source {
  const lines = new LineCounter();
  const document = parseDocument(text, {
    lineCounter: lines,
    prettyErrors: false,
    stringKeys: true,
    merge: true,
    resolveKnownTags: false,
    schema: file.toLowerCase().endsWith(".json") ? "json" : "core",
  });

  function at(offset: number, message: string, severity: LocatedIssue["severity"] = "error"): LocatedIssue {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col, severity, message };
  }

  function locate(flaw: Issue): LocatedIssue {
    const node = nodeAt(document, flaw);
    return at(node?.range?.[0] ?? 0, withQuotingAdvice(flaw.message, node), flaw.severity);
  }

  // The first syntax error is the cause, and the rest are its echoes.
  const [error] = [...document.errors, ...document.warnings];
  if (error) throw new FileError([at(error.pos[0], syntaxMessage(error, text))]);

  if (isVerbatim) keepAsWritten(document, isVerbatim);
  let value: unknown;
  try {
    value = document.toJS();
  } catch (cause) {
    throw new FileError([at(0, messageOf(cause))]);
  }
  if (value === null) throw new FileError([at(0, "the file is empty")]);
  const hazard = findLimitBreach(value);
  if (hazard) throw new FileError([locate(hazard)]);

  return {
    value,
    locate,
    as(schema) {
      const result = validate(schema, value);
      if ("flaws" in result) throw new FileError(result.flaws.map(locate));
      return result.data;
    },
  };
}

function syntaxMessage(error: YAMLError, text: string): string {
  if (error.code === "DUPLICATE_KEY") return `duplicate key "${/[^"':\s]+/.exec(text.slice(error.pos[0]))?.[0]}"`;
  const line = text.slice(text.lastIndexOf("\n", error.pos[0]) + 1).split("\n", 1)[0];
  if (line?.includes("\u00a0")) return "this line holds a no-break space; replace it with an ordinary one";
  if (error.code === "MULTIPLE_DOCS") return "the file holds more than one YAML document";
  if (error.code === "RESOURCE_EXHAUSTION") return `nesting is deeper than ${MAX_DEPTH} levels`;
  return /INDENT|IMPLICIT_KEY/.test(error.code) ? `${error.message}; check the indentation` : error.message;
}

/** Turns numbers and booleans back into text where that is wanted, and where YAML's reading would change their spelling. */
function keepAsWritten(document: Document, isVerbatim: IsVerbatim): void {
  visit(document, {
    Scalar(_, scalar, ancestors) {
      const { value, source } = scalar;
      if ((typeof value !== "number" && typeof value !== "boolean") || !source || source === String(value)) return;
      const keys = ancestors.filter(isPair).map(({ key }) => String(isScalar(key) && key.source));
      const withoutMerges = keys.filter((key) => key !== "<<");
      if (isVerbatim(withoutMerges, source)) scalar.value = source;
    },
  });
}

/** Complaints that mean, when they are about an unquoted value, that YAML did not take it for text. */
const WANTS_TEXT = /must be (a string|text)|a number is out of range/;

function withQuotingAdvice(message: string, node: Node | undefined): string {
  const written = isScalar(node) && typeof node.value !== "string" && node.source;
  return written && WANTS_TEXT.test(message) ? `${message}. If it is text, quote it: ${show(written)}` : message;
}

/** The node that the path leads to or, if it leads nowhere, its nearest parent. */
function nodeAt(document: Document, { path, inKey }: Issue): Node | undefined {
  let node: unknown = document.contents;
  for (const [depth, key] of path.entries()) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    const child = isSeq(node) ? node.items[Number(key)] : inKey && depth === path.length - 1 ? pair?.key : pair?.value;
    if (!isNode(child)) break;
    node = child;
  }
  return isNode(node) ? node : undefined;
}
