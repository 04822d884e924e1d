// Builds the state that a test case describes.
import { isObject, type Json, type JsonObject, nest, readPath } from "../../base/json.ts";
import { expandAction, type Groups } from "../groups.ts";
import { fieldsOf } from "../predicate.ts";
import type { SkillUnderTest, TestCase, TestFile } from "./schema.ts";

/** Returns the case's state, or the reason why it has none. */
export function stateOf(test: TestCase, file: TestFile, skill: SkillUnderTest, groups: Groups): JsonObject | string {
  const { initial } = skill;
  const state = merge({ ...(initial && { skill: initial }), ...nest(file.state) }, nest(test.state));
  // A misspelt path would otherwise pass every case that expects a block.
  const unread = pathsIn(nest(test.state), "state").find((path) => !isRead(path, skill));
  if (unread) return `no policy in the file reads ${unread}`;
  const absent = test.without.find((path) => !remove(state, path));
  if (absent) return `without: the state has no ${absent}`;

  // The gateway expands a lease's groups when it grants the lease.
  const { lease } = state;
  if (isObject(lease) && Array.isArray(lease.scope))
    lease.scope = lease.scope.flatMap((action): Json[] =>
      typeof action === "string" ? expandAction(action, groups) : [action],
    );
  return state;
}

function isRead(path: string, { policies, transitions }: SkillUnderTest): boolean {
  const paths = [
    ...policies.flatMap((policy) => policy.paths),
    ...transitions.flatMap(({ from, if: conditions = [] }) => [
      ...conditions.flatMap(fieldsOf),
      ...(from ? ["state.skill"] : []),
    ]),
  ];
  return paths.some((read) => `${read}.`.startsWith(`${path}.`) || path.startsWith(`${read}.`));
}

function pathsIn(value: Json, path: string): string[] {
  return isObject(value) ? Object.entries(value).flatMap(([key, child]) => pathsIn(child, `${path}.${key}`)) : [path];
}

function merge(base: JsonObject, changes: JsonObject): JsonObject {
  const merged = structuredClone(base);
  for (const [key, change] of Object.entries(structuredClone(changes))) {
    const current = merged[key];
    merged[key] = isObject(current) && isObject(change) ? merge(current, change) : change;
  }
  return merged;
}

/** Deletes a path from the state, and returns whether the path was there. */
function remove(state: JsonObject, path: string): boolean {
  const keys = path.replace(/^state\./, "").split(".");
  const leaf = keys.pop() ?? path;
  const parent = readPath(state, keys);
  return isObject(parent) && Object.hasOwn(parent, leaf) && delete parent[leaf];
}
