import type { Issue } from "./issues.ts";

export const MAX_DEPTH = 32;
export const TOO_DEEP = `nesting is deeper than ${MAX_DEPTH} levels`;

/**
 * Finds the first thing in a value that must never reach our recursive code or the store. That is runaway nesting, a
 * number that JSON cannot write back, or a `__proto__` key, which a careless copy turns into inherited properties.
 */
export function findLimitBreach(value: unknown, { allowProto = false } = {}): Issue | undefined {
  const path: (string | number)[] = [];

  /** If this finds a breach, it leaves `path` pointing there. */
  function visit(node: unknown): Issue | undefined {
    if (typeof node === "number" && !Number.isFinite(node)) return { path, message: "a number is out of range" };
    if (typeof node !== "object" || node === null) return undefined;
    if (path.length >= MAX_DEPTH) return { path, message: TOO_DEEP };
    for (const key of Array.isArray(node) ? node.keys() : Object.keys(node)) {
      path.push(key);
      if (key === "__proto__" && !allowProto)
        return { path, inKey: true, message: 'the key "__proto__" is not allowed' };
      const breach = visit(Reflect.get(node, key));
      if (breach) return breach;
      path.pop();
    }
    return undefined;
  }
  return visit(value);
}
