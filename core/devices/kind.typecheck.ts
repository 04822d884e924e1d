// A test that `tsc` runs: a kind cannot be silent about its safety move. It is here because `tsc` does not read test/.

import type { defineKind } from "./kind.ts";

type Declaration = Parameters<typeof defineKind>[0];
type Accepted<Kind extends Declaration> = Kind;
type EverythingElse = Omit<Declaration, "safetyMove">;

export type SaysNone = Accepted<EverythingElse & { safetyMove: "none" }>;

// @ts-expect-error Leaving the safety move out must not compile.
export type LeavesItOut = Accepted<EverythingElse>;

// @ts-expect-error Nor must leaving it undefined.
export type LeavesItUndefined = Accepted<EverythingElse & { safetyMove: undefined }>;
