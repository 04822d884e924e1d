// `skill add`: scans a Skill, shows what it finds and what the Skill would permit, and installs it once that is confirmed.
import type { Output } from "../../../client/index.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { formatList, show } from "../../../core/base/text.ts";
import type { SkillPackage } from "../../../core/policy/skill.ts";
import { ID } from "../../../core/protocol/constants.ts";
import { type Connection, withClient } from "../../tools/connection.ts";
import { acceptanceOf, type Examined, examineSkill, lineOf, SHORT_DIGEST } from "../../tools/skill-offer.ts";
import type { Globals, Pairs } from "../command.ts";
import { type Answer, EXIT, warn } from "../output.ts";
import { askYesOrNo, canAsk } from "../question.ts";

export interface AddOptions extends Globals {
  bind?: Pairs;
  name?: string;
  yes?: boolean;
  accept?: string;
}

export async function addSkill(dir: string, options: AddOptions): Promise<Answer> {
  const skill = examineSkill(dir, options.accept);
  const offer = {
    ...skill.found,
    name: options.name ?? skill.found.name,
    bind: Object.fromEntries(options.bind ?? []),
  };
  checkName(offer.name);
  if (skill.low.length > 0) warn(skill.low.map(lineOf).join("\n"));
  const needsAcceptance = skill.high.length > 0 || options.accept !== undefined;
  return withClient(options, (client) =>
    needsAcceptance ? installFlagged(client, offer, skill, options) : install(client, offer, options),
  );
}

async function install(
  client: Connection,
  offer: SkillPackage,
  options: AddOptions,
): Promise<Answer & { json: object }> {
  const first = await client.call("skill.add", { ...offer, confirm: options.yes });
  if (first.installed || !canAsk(options)) return describe(first);
  warn([...first.warnings, ...permitsOf(first)].join("\n"));
  const result = (await askYesOrNo(`Install ${first.name}?`))
    ? await client.call("skill.add", { ...offer, confirm: true })
    : first;
  return describe({ ...result, warnings: [], permits: [] });
}

/** Only `--accept` or a yes at the terminal accepts findings. A script that says `--yes` has not read them. */
async function installFlagged(
  client: Connection,
  offer: SkillPackage,
  skill: Examined,
  options: AddOptions,
): Promise<Answer> {
  const { name } = offer;
  const { high: findings, digest, hasPolicy } = skill;
  const old = (await client.call("skill.list")).find((installed) => installed.name === name);
  if (old && !hasPolicy && old.actions.length > 0)
    throw new SkillguardError("invalid", `the installed Skill ${name} would lose its policy. Give another --name`);

  const shown = findings.length > 0 ? [`${name} has high findings:`, ...findings.map((one) => `  ${lineOf(one)}`)] : [];
  const wasAccepted = options.accept !== undefined || old?.accepted === digest;
  const asks = !wasAccepted && !options.yes && canAsk(options);
  if (asks) warn(shown.join("\n"));
  const accepts = asks ? await askYesOrNo(`Trust ${name} despite these findings?`) : wasAccepted;
  const accepted = accepts ? acceptanceOf(skill) : undefined;

  const answer =
    accepted || (options.yes && hasPolicy)
      ? await install(client, { ...offer, ...(accepted && { accepted }) }, options)
      : { json: { name, installed: false }, lines: ["Not installed."], exit: EXIT.no };
  const isAccepted = accepts && answer.exit === EXIT.yes;
  const short = digest.slice(0, SHORT_DIGEST);
  const outcome = isAccepted
    ? `accepted ${name} with the digest ${short}; \`skillguard skill remove ${name}\` withdraws that`
    : `Its findings are not accepted, so calls are stricter while it is in play. Once you have read them, repeat with --accept ${short}.`;
  return {
    json: { ...answer.json, findings, files_digest: digest, accepted: isAccepted },
    lines: [...(asks ? [] : shown), ...answer.lines, ...(accepts && !isAccepted ? [] : [outcome])],
    exit: answer.exit,
  };
}

function checkName(name: string): void {
  if (new RegExp(`^${ID}$`).test(name)) return;
  const advice = "Give --name, with 1 to 64 of a-z, 0-9, _ and -, starting with a letter or digit";
  throw new SkillguardError("invalid", `a Skill cannot be installed as ${show(name)}. ${advice}`);
}

function permitsOf({ name, permits }: Output<"skill.add">): string[] {
  return permits.length === 0
    ? []
    : [`${name} may permit more than before:`, ...permits.map((permit) => `  ${permit}`)];
}

function describe(result: Output<"skill.add">): Answer & { json: object } {
  const { name, installed, actions, warnings } = result;
  const summary = installed
    ? `installed ${name} for ${formatList(actions, "and") || "no action"}`
    : "Not installed. To confirm, repeat with --yes.";
  return { json: result, lines: [...warnings, ...permitsOf(result), summary], exit: installed ? EXIT.yes : EXIT.no };
}
