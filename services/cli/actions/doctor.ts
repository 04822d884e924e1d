import type { Home } from "../../home/layout.ts";
import { runChecks } from "../../tools/doctor/index.ts";
import { type Answer, columns, EXIT } from "../output.ts";

export async function doctor(home: Home): Promise<Answer> {
  const checks = await runChecks(home);
  const ok = checks.every(({ status }) => status !== "fail");
  const rows = checks.flatMap((check) => [
    [check.status, check.name, check.detail],
    ...("fix" in check ? [["", "", `Fix: ${check.fix}`]] : []),
  ]);
  return { json: { ok, checks }, lines: columns(rows), exit: ok ? EXIT.yes : EXIT.no };
}
