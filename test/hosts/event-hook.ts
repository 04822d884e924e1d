// Sends Codex's and Gemini CLI's documented JSON to their hooks. It runs them in this process, which is quicker.
import { respondTo as codex } from "../../adapters/hosts/codex/events.ts";
import { respondTo as gemini } from "../../adapters/hosts/gemini/events.ts";
import { startHost } from "../support/review.ts";
import { useHome, WITH_SANDBOX } from "./machine.ts";

/** `homeFiles` are in the user's home, on a machine with a sandbox. */
export async function startHook(name, homeFiles = {}, options = {}) {
  const HOME = useHome({ ...WITH_SANDBOX, ...homeFiles }, { SANDBOX: "" });
  const host = await startHost(options);
  const settings = { credential: host.credential, deadline_sec: 20 };
  return {
    ...host,
    HOME,
    fire: (hook_event_name, fields) =>
      ({ codex, gemini })[name]({ hook_event_name, session_id: "s", cwd: host.workspace, ...fields }, settings),
    requests: async () => (await host.home.audit({ kind: "request" })).map(({ text }) => text),
  };
}
