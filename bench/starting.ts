// How long the programs take that start often, beside Node's own start.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { COMMAND_FILE } from "../services/system/installation.ts";
import { compared, type Figure, interleave, median, timed, under } from "./measure.ts";
import { ENV, makeHome, skillguard, stop, up } from "./rig.ts";

const HOOK = join(COMMAND_FILE, "../../../adapters/hosts/claude-code/hook.js");

export async function starting(dir: string): Promise<Figure[]> {
  const home = makeHome(dir);
  async function boot(): Promise<number> {
    const began = performance.now();
    const gateway = await up(home);
    const took = performance.now() - began;
    await stop(gateway);
    return took;
  }
  const [boots = []] = await interleave(5, [boot]);
  await up(home);

  // The hook keeps snapshots under the user's home folder, so it gets one of its own.
  const [user, workspace] = [join(dir, "user"), join(dir, "user/project")];
  mkdirSync(workspace, { recursive: true });
  const node = (args: string[], input = "") =>
    execFileSync(process.execPath, args, { env: { ...ENV, HOME: user }, input, encoding: "utf8" });
  const hook = (event: object) =>
    assert.doesNotMatch(
      node([HOOK, home.credential("coder")], JSON.stringify({ session_id: "s", cwd: workspace, ...event })),
      /"(deny|block)"/,
    );
  hook({ hook_event_name: "UserPromptSubmit", prompt: "Tidy my notes." });
  const contenders = [
    () => node(["-e", ""]),
    () => assert.match(skillguard(home, "send", "off(lamp)"), /"confirmed"/),
    () =>
      hook({
        hook_event_name: "PreToolUse",
        tool_name: "Bash",
        tool_input: { command: "sort notes.txt > sorted.txt" },
      }),
  ];
  const [bare = 0, send = 0, review = 0] = (
    await interleave(
      30,
      contenders.map((work) => () => timed(work)),
    )
  ).map(median);
  const beside = { name: "bare Node", value: bare };
  return [
    under("start to ready", median(boots), "ms", 2000),
    compared("skillguard send", "ms", send, beside, { most: 4 }),
    compared("the Claude Code hook", "ms", review, beside, { most: 2.5 }),
  ];
}
