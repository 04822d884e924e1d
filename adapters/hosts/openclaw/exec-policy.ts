// Finds out whether OpenClaw's own settings for `exec` leave room for Skillguard's sandbox.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { messageOf } from "../../../core/base/errors.ts";
import { type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import type { Api, HookContext } from "./api.ts";
import { stateDir } from "./settings.ts";

/** For each setting, the values with which OpenClaw runs any command on this machine, without looking at it. */
const UNRESTRICTED: Record<string, Json[]> = {
  host: ["auto", "gateway"],
  execHost: ["auto", "gateway"],
  mode: ["full"],
  permissionMode: ["full"],
  security: ["full"],
  ask: ["off"],
  strictInlineEval: [false],
};

/**
 * Names the setting that keeps a command from being rewritten, if there is one. On another node there is no runner. And
 * OpenClaw would check its allowlist against the runner, so that it would pass either every command or none.
 */
export function execRestriction(api: Api, context: HookContext, execParams: JsonObject): string | undefined {
  const { agentId = "main", sessionKey = "" } = context;
  let approvals: Json | undefined;
  try {
    approvals = readApprovals();
  } catch (error) {
    return `its exec approvals, which cannot be read (${messageOf(error)})`;
  }
  const session = api.runtime?.agent?.session?.getSessionEntry({ agentId, sessionKey });
  const fieldsOf = (value: Json | undefined) => Object.entries(value ?? {});
  // Within each list of layers, a later layer overrides an earlier one.
  const sources: Record<string, (Json | undefined)[]> = {
    "tools.exec": [[], ["agents", "entries", agentId]].map((at) => readPath(api.config, [...at, "tools", "exec"])),
    approvals: [["defaults"], ["agents", "*"], ["agents", agentId]].map((at) => readPath(approvals, at)),
    session: [{ execHost: session?.execHost ?? null, permissionMode: session?.permissionMode ?? null }],
    // A call's own `ask` can only add a prompt, so it does not count.
    exec: [{ host: execParams.host ?? null }],
  };
  return Object.entries(sources).flatMap(([source, layers]) =>
    [...new Map(layers.flatMap(fieldsOf))]
      .filter(([key, value]) => value !== null && UNRESTRICTED[key]?.includes(value) === false)
      .map(([key, value]) => `${source}.${key}: ${value}`),
  )[0];
}

/** The part of `node:sqlite` that we use. Every Node that OpenClaw runs on has that module. */
interface Sqlite {
  DatabaseSync: new (
    file: string,
    options: { readOnly: boolean; timeout: number },
  ) => { prepare(sql: string): { get(): { raw_json: string } | undefined }; close(): void };
}

/** Reads the document that `openclaw approvals` edits. OpenClaw offers plugins no way to ask for it. */
function readApprovals(): Json | undefined {
  const file = join(stateDir(), "state/openclaw.sqlite");
  if (!existsSync(file)) return undefined;
  const { DatabaseSync }: Sqlite = createRequire(import.meta.url)("node:sqlite");
  const database = new DatabaseSync(file, { readOnly: true, timeout: 2000 });
  try {
    const row = database.prepare("SELECT raw_json FROM exec_approvals_config").get();
    return row && JSON.parse(row.raw_json);
  } finally {
    database.close();
  }
}
