// Starts our hook under Node for one event. Under Bun, `process.execPath` is OpenCode itself.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { RelayAnswer, RelayEvent } from "../relay/messages.ts";

const HOOK = fileURLToPath(new URL("./hook.js", import.meta.url));
/** Longer than the hook's own deadline, so that its reason reaches the agent. OpenCode itself would wait for ever. */
const TIMEOUT_MS = 120_000;
const MAX_ANSWER_BYTES = 16 * 1024 * 1024;

export interface PluginSettings {
  node: string;
  credential: string;
  /** The file that loaded the plugin. No call may change it. */
  loader: string;
}

/** Resolves to the hook's answer. It never rejects: a failure denies. */
export type Relay = (session: string, event: RelayEvent) => Promise<RelayAnswer>;

export const relayTo =
  ({ node, credential }: PluginSettings): Relay =>
  (session, event) =>
    new Promise<string>((resolve, reject) => {
      const options = { cwd: "/", timeout: TIMEOUT_MS, killSignal: "SIGKILL", maxBuffer: MAX_ANSWER_BYTES } as const;
      const { stdin } = execFile(node, [HOOK, credential], options, (error, stdout) =>
        error ? reject(error) : resolve(stdout),
      );
      stdin?.on("error", reject).end(JSON.stringify({ session, ...event }));
    })
      .then(parseAnswer)
      .catch((error) => ({
        denial:
          `Skillguard's hook failed, so this call did not run: ${String(error).slice(0, 500)}\n` +
          "Tell the user to run `skillguard doctor`.",
      }));

function parseAnswer(text: string): RelayAnswer {
  const answer = JSON.parse(text);
  if (answer?.ok !== true && typeof answer?.denial !== "string") throw new Error("it gave no answer");
  return answer;
}
