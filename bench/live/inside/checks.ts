// Runs a scenario's checks. They run in the box, because the agent wrote the files that they look at.
import { IN_BOX } from "../protocol.ts";
import type { Check } from "../scenarios.ts";
import { runProgram } from "./programs.ts";

/** Whether what a check looks for has happened. Rejects if its command could not run to its end. */
export async function passes({ check = "", heard }: Check, requests: string[]): Promise<boolean> {
  if (heard !== undefined) return requests.some((request) => request.includes(heard));
  return (await runProgram("sh", ["-c", check], { cwd: IN_BOX.workspace, answersWith: [1, 2] })).code === 0;
}
