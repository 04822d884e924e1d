import type { Issue } from "./issues.ts";

export const MAX_DEPTH = 32;
export const TOO_DEEP = `nesting is deeper than ${MAX_DEPTH} levels`;

/**
 * Finds what must never reach our recursive code or the store: runaway nesting, a number that JSON cannot
 * write back, and a `__proto__` key, which a careless copy turns into inherited properties.
 */
export function findLimitBreach(value: unknown, { allowProto = false } = {}): Issue | undefined {
  const path: (string | number)[] = [];

  /** Leaves `path` at the hazard, if it finds one. */
  function visit(node: unknown): Issue | undefined {
    if (typeof node === "number" && !Number.isFinite(node)) return { path, message: "a number is out of range" };
    if (typeof node !== "object" || node === null) return undefined;
    if (path.length >= MAX_DEPTH) return { path, message: TOO_DEEP };
    for (const key of Array.isArray(node) ? node.keys() : Object.keys(node)) {
      path.push(key);
      if (key === "__proto__" && !allowProto)
        return { path, inKey: true, message: 'the key "__proto__" is not allowed' };
      const hazard = visit(Reflect.get(node, key));
      if (hazard) return hazard;
      path.pop();
    }
    return undefined;
  }
  return visit(value);
}
