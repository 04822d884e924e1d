// The program that Claude Code runs for each hook event.
import { runHook } from "../shared/hook-program.ts";
import { respondTo } from "./events.ts";

await runHook(respondTo);
