import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import type { Output } from "../../../client/index.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { formatList, show } from "../../../core/base/text.ts";
import { ID } from "../../../core/protocol/constants.ts";
import { SHIPPED_SKILLS } from "../../system/installation.ts";
import { withClient } from "../../tools/connection.ts";
import { answering, command, type Pairs, pairs } from "../command.ts";
import { type Answer, EXIT, table, warn } from "../output.ts";
import { scanCommand } from "./skill-scan.ts";

/** Turns the name of a shipped Skill into its folder. A path that exists is returned as it is, even if it is such a name. */
export function locateSkill(given: string): string {
  return !existsSync(given) && readdirSync(SHIPPED_SKILLS).includes(given) ? join(SHIPPED_SKILLS, given) : given;
}

function checkName(name: string): void {
  if (new RegExp(`^${ID}$`).test(name)) return;
  const advice = "Give --name, with 1 to 64 of a-z, 0-9, _ and -, starting with a letter or digit";
  throw new SkillguardError("invalid", `a Skill cannot be installed as ${show(name)}. ${advice}`);
}

export function skillCommands(program: Command): void {
  const skill = program.command("skill").description("install, list and remove Skills");

  command(
    skill,
    "add <dir>",
    "install or replace a Skill, from a folder or by a shipped Skill's name",
    "skill add ./my-skill",
    "skill add lock --bind front_door=back_door --name back-door",
  )
    .option("--bind <old=new>", "rename a device, fact or principal in its policy; repeat for more", pairs)
    .option("--name <name>", "install it under this name")
    .option("--yes", "confirm whatever it newly permits")
    .action(
      answering<{ bind?: Pairs; name?: string; yes?: boolean }, [string]>(async (options, dir) => {
        const { readSkill } = await import("../../home/skill-folder.ts");
        const found = readSkill(locateSkill(dir));
        const offer = { ...found, name: options.name ?? found.name, bind: Object.fromEntries(options.bind ?? []) };
        checkName(offer.name);
        return withClient(options, async (client) => {
          const first = await client.call("skill.add", { ...offer, confirm: options.yes });
          if (first.installed || options.json || !process.stdin.isTTY) return describe(first);
          warn([...first.warnings, ...permitsOf(first)].join("\n"));
          const result = (await askYesOrNo(`Install ${first.name}?`))
            ? await client.call("skill.add", { ...offer, confirm: true })
            : first;
          return describe({ ...result, warnings: [], permits: [] });
        });
      }),
    );

  scanCommand(skill, locateSkill);

  command(skill, "list", "list the installed Skills", "skill list").action(
    answering((options) =>
      withClient(options, async (client) => {
        const skills = await client.call("skill.list");
        const rows = skills.map(({ name, digest, state = "", actions }) => [
          name,
          digest.slice(0, 12),
          state,
          actions.join(" "),
        ]);
        const broken = skills.flatMap(({ name, problems }) =>
          problems.map((problem) => `${name} is blocked: ${problem}`),
        );
        return {
          json: skills,
          lines: [
            ...table(["NAME", "DIGEST", "STATE", "ACTIONS"], rows, "No Skills, so every action is blocked."),
            ...broken,
          ],
        };
      }),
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

  command(skill, "remove <name>", "remove a Skill, which blocks its actions", "skill remove relay").action(
    answering<object, [string]>((options, name) =>
      withClient(options, async (client) => {
        const removed = await client.call("skill.remove", { name });
        return { json: removed, lines: [`removed ${name}; now blocked: ${formatList(removed.actions, "and")}`] };
      }),
    ),
  );
}

function permitsOf({ name, permits }: Output<"skill.add">): string[] {
  return permits.length === 0
    ? []
    : [`${name} may permit more than before:`, ...permits.map((permit) => `  ${permit}`)];
}

function describe(result: Output<"skill.add">): Answer {
  const { name, installed, actions, warnings } = result;
  const summary = installed
    ? `installed ${name} for ${formatList(actions, "and") || "no action"}`
    : "Not installed. To confirm, repeat with --yes.";
  return { json: result, lines: [...warnings, ...permitsOf(result), summary], exit: installed ? EXIT.yes : EXIT.no };
}

async function askYesOrNo(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline/promises");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^y(es)?$/i.test((await terminal.question(`${question} [y/N] `)).trim());
  } finally {
    terminal.close();
  }
}
