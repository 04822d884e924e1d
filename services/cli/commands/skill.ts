import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { formatList } from "../../../core/base/text.ts";
import { SHIPPED_SKILLS } from "../../system/installation.ts";
import { withClient } from "../../tools/connection.ts";
import type { AddOptions } from "../actions/skill-add.ts";
import { describeInstalled, describeList } from "../actions/skill-show.ts";
import { answering, command, pairs } from "../command.ts";
import { scanCommand } from "./skill-scan.ts";

/** Turns the name of a shipped Skill into its folder. A path that exists is returned as it is, even if it is such a name. */
export function locateSkill(given: string): string {
  if (existsSync(given) || !/^[\w-]+$/.test(given)) return given;
  return [join(SHIPPED_SKILLS, given), join(SHIPPED_SKILLS, "starter", given)].find(existsSync) ?? given;
}

export function skillCommands(program: Command): void {
  const skill = program.command("skill").description("install, read and remove Skills");

  command(
    skill,
    "add <dir>",
    "scan a Skill and install or replace it, from a folder or by a shipped Skill's name",
    "skill add ./my-skill",
    "skill add lock --bind front_door=back_door --name back-door",
  )
    .option("--bind <old=new>", "rename a device, fact or principal in its policy; repeat for more", pairs)
    .option("--name <name>", "install it under this name")
    .option("--yes", "confirm whatever it newly permits")
    .option("--accept <digest>", "accept its high findings; give the digest that was shown with them")
    .action(
      answering<AddOptions, [string]>(async (options, dir) =>
        (await import("../actions/skill-add.ts")).addSkill(locateSkill(dir), options),
      ),
    );

  command(
    skill,
    "clean <dir>",
    "copy a Skill without its poisoned instructions, and show the diff; with a model only if --home names one",
    "skill clean ./pdf --out ./pdf-clean",
  )
    .requiredOption("--out <dir>", "a new or empty folder for the copy")
    .action(
      answering<{ out: string }, [string]>(async (options, dir) =>
        (await import("../actions/skill-clean.ts")).clean(locateSkill(dir), options),
      ),
    );

  scanCommand(skill, locateSkill);

  command(skill, "list", "list the installed Skills", "skill list").action(
    answering((options) => withClient(options, async (client) => describeList(await client.call("skill.list")))),
  );

  command(
    skill,
    "show <name>",
    "read an installed Skill back: its rules in words, its policy text and its state",
    "skill show lock",
    "skill show lock --json | jq -j .policy > policy.yaml",
  ).action(
    answering<object, [string]>((options, name) =>
      withClient(options, async (client) => describeInstalled(await client.call("skill.show", { name }))),
    ),
  );

  command(
    skill,
    "reset <name> [state]",
    "put a Skill in its initial state, or in this one",
    "skill reset siren",
  ).action(
    answering<object, [string, string?]>((options, name, state) =>
      withClient(options, async (client) => {
        const reset = await client.call("skill.reset", { name, state });
        return { json: reset, lines: [`${name} is in the state ${reset.state}`] };
      }),
    ),
  );

  command(
    skill,
    "remove <name>",
    "remove a Skill, which blocks its actions and withdraws its acceptance",
    "skill remove relay",
  ).action(
    answering<object, [string]>((options, name) =>
      withClient(options, async (client) => {
        const removed = await client.call("skill.remove", { name });
        const blocked = removed.actions.length > 0 ? `; now blocked: ${formatList(removed.actions, "and")}` : "";
        return { json: removed, lines: [`removed ${name}${blocked}`] };
      }),
    ),
  );
}
