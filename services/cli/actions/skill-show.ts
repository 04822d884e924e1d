// `skill list` and `skill show`: what is installed.
import type { Output } from "../../../client/index.ts";
import { formatInstant } from "../../../core/base/time.ts";
import { describeBreakage, mendingAdvice } from "../../../core/policy/broken-skill.ts";
import { type Answer, columns, table } from "../output.ts";

/** As much of an accepted digest as `skill add` printed. */
const short = (digest: string) => digest.slice(0, 12);

export function describeList(skills: Output<"skill.list">): Answer {
  const rows = skills.map(({ name, state = "", actions }) => [name, state, actions.join(" ")]);
  const broken = skills.filter(({ problems }) => problems.length > 0);
  const lines = [
    ...table(["NAME", "STATE", "ACTIONS"], rows, "No Skills, so every action is blocked."),
    ...skills.flatMap(({ name, accepted }) =>
      accepted ? `${name} is accepted despite its findings, with the digest ${short(accepted)}` : [],
    ),
    ...broken.map(
      ({ name, problems }) => `${name} is broken, so its actions are blocked: ${describeBreakage(problems)}`,
    ),
    ...(broken.length > 0 ? [mendingAdvice(broken.map(({ name }) => name))] : []),
  ];
  return { json: skills, lines };
}

const indented = (lines: string[]) => lines.map((line) => `  ${line}`.trimEnd());

export function describeInstalled(skill: Output<"skill.show">): Answer {
  const { name, installed_by, installed_at, state, bind, accepted, problems, rules, policy_file, policy } = skill;
  const bindings = Object.entries(bind).map(([written, here]) => `--bind ${written}=${here}`);
  const details = [
    ["installed", `${formatInstant(installed_at)} by ${installed_by}`],
    ["state", state ?? ""],
    ["bindings", bindings.join(" ")],
    ["findings", accepted ? `accepted with the digest ${short(accepted)}` : ""],
  ].filter(([, value]) => value !== "");
  const blocks = [
    [name, ...columns(details, "  ")],
    ...(problems.length > 0
      ? [["It is broken, so its actions are blocked:", ...indented(problems), mendingAdvice([name])]]
      : []),
    ...rules.map(({ subject, terms }) => [subject, ...indented(terms)]),
    [`The policy as it was installed, from ${policy_file}:`, ...indented(policy.trimEnd().split(/\r?\n/))],
  ];
  return { json: skill, lines: blocks.flatMap((block, at) => (at === 0 ? block : ["", ...block])) };
}
