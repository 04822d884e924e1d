import { type Command, InvalidArgumentError, Option } from "commander";
import { answering, command, wholeNumber } from "../command.ts";

function steps(text: string): number {
  const count = wholeNumber(text);
  if (count === 0) throw new InvalidArgumentError("It must be 1 or more.");
  return count;
}

const backOption = () =>
  new Option("--back <n>", "go back this many turns or undos that changed something").argParser(steps).default(1);

export function undoCommands(program: Command): void {
  command(
    program,
    "changes",
    "show what the agent's last turn changed in this workspace",
    "changes",
    "changes --back 2 --credential ~/coder.json",
  )
    .addOption(backOption())
    .action(answering<{ back: number }>(async (options) => (await import("../actions/undo.ts")).showChanges(options)));

  command(
    program,
    "undo",
    "put this workspace back as it was before the agent's last turn; a second undo reverses the first",
    "undo --yes",
    "undo --yes --credential ~/coder.json",
  )
    .option("--yes", "do it; without this, only show what would be done")
    .addOption(backOption())
    .action(
      answering<{ back: number; yes?: boolean }>(async (options) =>
        (await import("../actions/undo.ts")).undoTurn(options),
      ),
    );
}
