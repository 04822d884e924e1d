import type { Command } from "commander";
import { SkillguardError } from "../../../core/base/errors.ts";
import { readConfig } from "../../home/config.ts";
import { type Home, homeAt } from "../../home/layout.ts";
import { answering, command } from "../command.ts";
import { type Answer, columns, EXIT } from "../output.ts";

const NO_TARGETS =
  'the config has no notify targets. Add one, such as: notify: [{ ntfy: "https://ntfy.example/your-topic" }]';

/** A message can arrive although its buttons will never work. */
async function linkWarnings(home: Home): Promise<string[]> {
  const { checkNotLoopback } = await import("../../tools/doctor/notify.ts");
  const result = checkNotLoopback(home, readConfig(home));
  return "fix" in result ? [`Note: ${result.detail}. ${result.fix}.`] : [];
}

async function test(home: Home): Promise<Answer> {
  const { testTargets } = await import("../../tools/notify-test.ts");
  const targets = await testTargets(home);
  if (targets.length === 0) throw new SkillguardError("invalid", NO_TARGETS);

  const ok = targets.every(({ status }) => status !== "fail");
  const rows = targets.flatMap((result) => [
    [result.status, result.owner ? `${result.target}, for ${result.owner}` : result.target, result.detail],
    ...("fix" in result ? [["", "", `Fix: ${result.fix}`]] : []),
  ]);
  const wasAnySent = targets.some(({ status }) => status !== "fail");
  const next = wasAnySent
    ? ["If a message was sent and no phone shows it, check the app's subscription and permissions."]
    : [];
  const warnings = targets.some(({ owner }) => owner) ? await linkWarnings(home) : [];
  return { json: { ok, targets }, lines: [...columns(rows), ...warnings, ...next], exit: ok ? EXIT.yes : EXIT.no };
}

export function notifyCommands(program: Command): void {
  const notify = program.command("notify").description("check the notifications that go to owners' phones");

  command(notify, "test", "send a test message to every target in the config", "notify test").action(
    answering(({ home }) => test(homeAt(home))),
  );
}
