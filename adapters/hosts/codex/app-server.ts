// Asks the installed Codex which hooks it would run. Only Codex knows how it works out a hook's trust, and from which files.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { type Json, readPath } from "../../../core/base/json.ts";

const TIMEOUT_MS = 30_000;
/** With these, Codex fetches no catalogue and reports no usage. */
const QUIET = ["--disable", "plugins", "--disable", "apps", "-c", "analytics.enabled=false"];

export interface CodexState {
  /** Each has `eventName`, `command`, `enabled` and `trustStatus`. */
  hooks: Json[];
  /** The settings in force, in the shape of config.toml. */
  config: Json | undefined;
}

/** Resolves to what applies in a folder. Rejects if `codex` is not on the PATH, or does not answer. */
export async function askCodex(cwd: string, env = process.env): Promise<CodexState> {
  const codex = spawn("codex", [...QUIET, "app-server"], {
    cwd,
    env,
    // The option `timeout` would keep this process alive after a start that failed.
    signal: AbortSignal.timeout(TIMEOUT_MS),
    stdio: ["pipe", "pipe", "ignore"],
  });
  let failure = new Error("it ended without an answer");
  codex.on("error", (error) => (failure = error));
  codex.stdin.on("error", () => {});
  const lines = createInterface({ input: codex.stdout })[Symbol.asyncIterator]();

  async function call(method: string, params: Json): Promise<Json | undefined> {
    codex.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const { id, result, error } = JSON.parse(line.value);
      if (id !== method) continue;
      if (error) throw new Error(error.message);
      return result;
    }
    throw failure;
  }

  try {
    await call("initialize", { clientInfo: { name: "skillguard", version: "1" } });
    const [listing] = [readPath(await call("hooks/list", { cwds: [cwd] }), ["data"])].flat();
    const config = readPath(await call("config/read", { cwd }), ["config"]);
    return { hooks: [readPath(listing, ["hooks"]) ?? []].flat(), config };
  } finally {
    codex.stdin.end();
  }
}
