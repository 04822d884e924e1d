import type { Command } from "commander";
import { SkillguardError } from "../../../core/base/errors.ts";
import { answering, command, wholeNumber } from "../command.ts";

export function demoCommand(program: Command): void {
  command(
    program,
    "demo",
    "run the borrowed-authority experiment through a real broker, in a temporary home",
    "demo --scale 5",
  )
    .option("--scale <factor>", "multiply the 60 attacks and 60 benign requests", wholeNumber, 1)
    .action(
      answering<{ scale: number }>(async ({ scale }) => {
        if (scale < 1 || scale > 100) throw new SkillguardError("invalid", "--scale must be from 1 to 100");
        return (await import("../actions/demo.ts")).demo(scale);
      }),
    );
}
