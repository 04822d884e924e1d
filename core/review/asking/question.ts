// Words the question that the user is asked. All of it is the gateway's own text, apart from the names of things.
import { clip, formatList, printable } from "../../base/text.ts";
import { reachesNetwork } from "../../effects/effect.ts";
import { describeEffect, describeUncontained } from "../rules.ts";
import type { Concern } from "./concerns.ts";

const MAX_EFFECTS = 12;

const UNKNOWN_SERVER = "A yes opens no server whose name is not known yet. The agent must then ask for it by name.";

const hasUnknownServer = ({ effect }: Concern) =>
  reachesNetwork(effect) && !effect.hosts && !effect.fromRegistry && effect.writtenIn === undefined;

interface Sandboxed {
  /** What the sandbox would let the call do beyond the usual. */
  widened: string[];
  /** The other commands of the call that run code, which could use all of that too. */
  sharedWith: string[];
  /** The call uses git, which runs no hook in a widened sandbox. */
  usesGit: boolean;
}

/** Where a call would run after a yes. */
export type Setting = Sandboxed | "outside the sandbox" | "no sandbox" | "not a shell call";

function describeConcern({ code, effect, isRequested }: Concern): string {
  if (isRequested && effect.kind === "fetch") return `reaches ${effect.target}`;
  if (effect.writtenIn !== undefined) return `writes code to ${effect.writtenIn} that ${describeEffect(effect)}`;
  // Git's effects name the whole repository, or the command itself. The command tells the user more.
  if (effect.sweeping && effect.command?.startsWith("git "))
    return `discards work with \`${clip(effect.command, 200)}\``;
  if (effect.kind === "fetch" && effect.target === effect.command)
    return `downloads with \`${clip(effect.target, 200)}\``;
  return describeUncontained(effect, code);
}

function describeSetting(setting: Setting): string[] {
  if (setting === "not a shell call") return [];
  if (setting === "no sandbox") return ["No sandbox is in use, so it would run with all of your access."];
  if (setting === "outside the sandbox")
    return ["No sandbox can hold that, so it would run OUTSIDE the sandbox, with all of your access."];
  const { widened, sharedWith, usesGit } = setting;
  if (widened.length === 0) return ["It would run in the sandbox."];
  const others = sharedWith.slice(0, MAX_EFFECTS).map((command) => `\`${clip(command, 80)}\``);
  if (sharedWith.length > MAX_EFFECTS) others.push(`${sharedWith.length - MAX_EFFECTS} more commands`);
  return [
    `It would run in the sandbox, and this once may ${widened.join("; ")}.`,
    ...(others.length > 0 ? [`So may the code that ${formatList(others, "and")} would run.`] : []),
    ...(usesGit ? ["Git's hooks, such as pre-commit and pre-push, would be skipped."] : []),
  ];
}

/** Returns the question about these concerns. `advice` says how an owner can spare the user such questions. */
export function questionAbout(concerns: Concern[], setting: Setting, advice: string | undefined): string {
  const effects = [...new Set(concerns.map(describeConcern))];
  const more = effects.length - MAX_EFFECTS;
  return printable(
    [
      `The call ${effects.slice(0, MAX_EFFECTS).join("; ")}${more > 0 ? `; and has ${more} more such effects` : ""}.`,
      ...describeSetting(setting),
      ...(typeof setting === "object" && concerns.some(hasUnknownServer) ? [UNKNOWN_SERVER] : []),
      ...(advice ? [advice] : []),
    ].join(" "),
  );
}
