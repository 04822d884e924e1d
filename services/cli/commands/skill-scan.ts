import type { Command } from "commander";
import { answering, command } from "../command.ts";

/** `locate` turns the name of a shipped Skill into its folder. */
export function scanCommand(skill: Command, locate: (given: string) => string): void {
  command(
    skill,
    "scan [dirs...]",
    "check Skills for harmful instructions, and run nothing; with no folder, check the hosts' Skills",
    "skill scan ./my-skill",
    "skill scan ./skills --sarif > skills.sarif",
  )
    .option("--sarif", "print the findings as SARIF 2.1.0")
    .action(
      answering<{ sarif?: boolean }, [string[]]>(async ({ sarif = false }, dirs) =>
        (await import("../actions/skill-scan.ts")).scan(dirs.map(locate), sarif),
      ),
    );
}
