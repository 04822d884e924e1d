import { homedir } from "node:os";
import { join } from "node:path";
import { shellWord } from "../../core/base/text.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { Home } from "../home/layout.ts";

/** Returns what to type in another terminal to reach this home. Under `npm start` that needs npx, as we are not on PATH. */
export function invocation({ dir }: Home): string {
  const home = dir === join(homedir(), ".skillguard") ? "" : ` --home ${shellWord(dir)}`;
  return `${process.env.npm_lifecycle_event ? "npx " : ""}skillguard${home}`;
}

/** Lists commands to try: a tour if this is still the example home, and otherwise commands that suit any home. */
export function nextSteps(home: Home, { principals, facts, devices }: Config): string[] {
  const isExample =
    devices.get("front_door")?.driver === "simulated" &&
    principals.has("porter") &&
    facts.get("presence")?.sources.includes("phone");
  const tour = [
    "send 'unlock(front_door)' --as porter --note 'presence is confirmed'",
    "lease grant porter 'unlock(front_door)' --for 1h",
    "observe presence true --as phone",
    "send 'unlock(front_door)' --as porter",
  ];
  return [...(isExample ? tour : ["state", "skill list"]), "audit list", "dashboard"].map(
    (step) => `  ${invocation(home)} ${step}`,
  );
}
