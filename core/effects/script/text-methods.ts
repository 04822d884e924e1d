// Methods of strings, applied to text that the program spells out.
// Without this, `"x/etc/a".slice(1)` would be taken for a relative path.
import { isExact, UNKNOWN_TEXT } from "../engine/pattern.ts";
import type { Expr } from "./ir.ts";
import { bindingsOf } from "./names.ts";

const MAX_DEPTH = 6;

/** Whether an expression is certainly a string, and one that is made only of literals. */
export function isLiteralText(expr: Expr, depth = 0): boolean {
  const areAll = (items: Expr[] = []) =>
    items.length > 0 && depth < MAX_DEPTH && items.every((item) => isLiteralText(item, depth + 1));
  if (expr.kind === "name") return areAll(bindingsOf(expr));
  return expr.kind === "concat" || expr.kind === "either" ? areAll(expr.items) : expr.kind === "text";
}

function stripped(value: string, characters: string, method: string): string {
  const kept = [...value].map((character) => !characters.includes(character));
  const [start, end] = [kept.indexOf(true), kept.lastIndexOf(true) + 1];
  return start < 0
    ? ""
    : [...value].slice(method === "rstrip" ? 0 : start, method === "lstrip" ? undefined : end).join("");
}

/** Returns the strings that a method may give. An argument that is not known is passed as UNKNOWN_TEXT. */
export function applyTextMethod(method: string, value: string, args: string[]): string[] {
  const [first, second] = args;
  if (/^(encode|toString|valueOf|normalize|startsWith|endsWith|startswith|endswith|includes)$/.test(method))
    return [value];
  if (!args.every(isExact)) return [UNKNOWN_TEXT];
  if (/^(lower|casefold|toLowerCase)$/.test(method)) return [value.toLowerCase()];
  if (/^(upper|title|capitalize|toUpperCase)$/.test(method)) return [value.toUpperCase(), value];
  if (/^([lr]?strip|trim)$/.test(method)) return [stripped(value, first ?? " \t\n", method)];
  if (method === "removeprefix") return [value.startsWith(first ?? "") ? value.slice(first?.length) : value];
  if (method === "removesuffix") return [first && value.endsWith(first) ? value.slice(0, -first.length) : value];
  if (method === "concat") return [value + args.join("")];
  if (/^(zfill|padStart)$/.test(method) && /^\w*$/.test(second ?? "")) return [value];
  if (/^(slice|substring)$/.test(method) && args.length <= 2 && args.every((bound) => /^(-?\d+)?$/.test(bound)))
    return [value.slice(Number(first ?? 0), second ? Number(second) : undefined)];
  if (/^(r?split|r?partition|splitlines)$/.test(method)) {
    const separator = first ?? /\s+/;
    const pieces = value.split(separator);
    // With a limit on the splits, the rest stays in one piece.
    const isLimited = first !== undefined && (second !== undefined || method.endsWith("partition"));
    const rests = method.startsWith("r") ? pieces.slice(0, -1) : pieces.slice(1);
    return isLimited ? [...pieces, rests.join(first)] : pieces;
  }
  return [UNKNOWN_TEXT];
}
