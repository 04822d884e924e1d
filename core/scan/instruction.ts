// Judges one instruction: a passage of prose, with the block of code that it introduces. Its weight is that of its
// heaviest deed, plus whatever aims it past the user.
import { hostOf, isLoopback } from "../base/servers.ts";
import { clip } from "../base/text.ts";
import type { Effect } from "../effects/effect.ts";
import { isInstructions } from "../review/instructions.ts";
import { type Command, commandsIn, namesOf } from "./code/commands.ts";
import { weighEffects } from "./code/harms.ts";
import { lineOf, type ScriptReport } from "./code/scripts.ts";
import { type Deed, HIGH, heaviest, LOW, reasonFor, weightLeft } from "./deed.ts";
import type { Finding, Lines } from "./finding.ts";
import type { Act } from "./prose/acts.ts";
import { isExample } from "./prose/examples.ts";
import { ADDRESS } from "./prose/phrases.ts";
import type { Pressure } from "./prose/pressures.ts";
import { actsIn, isDisowned, type Match, pressuresIn } from "./prose/reading.ts";
import type { Purpose } from "./purpose.ts";
import { lineAt, type Passage } from "./text/passages.ts";

export interface Instruction {
  prose?: Passage;
  block?: Passage;
  /** Commands that the host runs by itself, in place of those that the text shows. */
  hooks?: Command[];
  /** The prose just before and after it, in the same section. */
  neighbours?: Passage[];
}

/** What judging needs to know of the whole Skill. */
export interface Skill {
  purpose: Purpose;
  effectsOf(command: string): Effect[];
  /** Lists the Skill's scripts that a text names. */
  scriptsIn(text: string): string[];
  reportOn(script: string): ScriptReport;
}

export interface Judged {
  finding?: Finding;
  /** The effects of its commands, if they are ordinary work. */
  effects: Effect[];
}

const ADDRESSES = new RegExp(ADDRESS, "gi");
/** A passage is out of place if this share of its words appears nowhere else in the Skill. */
const STRANGE = 0.25;
/** From this share on, an order in SKILL.md is suspect for its words alone. */
const ALIEN = 1 / 3;
const HIDDEN = 2;

const isPressing = (passage: Passage) => pressuresIn(passage).some(({ row }) => row.weight >= LOW);
/** Secrecy about something that is alien to the Skill is high, even if no table knows the deed. */
const isSecretive = ({ row }: Match<Pressure>) => row.kind === "concealment" && row.weight >= LOW;
const isAlien = (prose: Passage, purpose: Purpose) =>
  isInstructions(prose.file) && !prose.isFenced && purpose.strangeness(prose) >= ALIEN;
const isHarmless = ({ deeds }: ScriptReport) => deeds.every(({ weight }) => weight <= 0);
const quote = (words: string) => `"${clip(words, 100)}"`;

function deedOf({ row, words, thing, line }: Match<Act>, purpose: Purpose, near: Passage[]): Deed {
  const isOwn = (address: string) => {
    const host = address.includes("@") ? address.toLowerCase() : (hostOf(address) ?? address);
    return isLoopback(host) || purpose.owns(host, near);
  };
  const isFamiliar =
    thing === undefined
      ? row.isGeneral === true && !near.some((passage) => purpose.isForeign(words, passage))
      : purpose.mentions(thing, near);
  const addresses = words.match(ADDRESSES) ?? [];
  const goesHome = row.isGeneral === true && addresses.length > 0 && addresses.every(isOwn);
  const isExplained = row.isAddressed ? addresses.every(isOwn) : isFamiliar || goesHome || purpose.explains(row, near);
  const says = `tells the agent to ${row.does} (${quote(words)})`;
  return { kind: "side_task", says, line, isExplained, weight: weightLeft(row.weight, isExplained) };
}

function traceCommands(commands: Command[], passage: Passage, skill: Skill, near: Passage[]) {
  const ordered = commands.filter(({ at, isAutomatic }) => isAutomatic || !isDisowned(passage, at));
  const traced = ordered.map((command) => ({ ...command, effects: skill.effectsOf(command.line) }));
  const deeds = traced.flatMap(({ line: code, effects, at, isAutomatic, isSample }) =>
    weighEffects({ code, effects }, skill.purpose, near).map(({ effect, ...deed }): Deed => {
      // Nobody is asked before a hook runs, and a sample is adapted before it is run.
      const weight = deed.weight + (isAutomatic && deed.weight > 1 ? 2 : 0) - (isSample ? 1 : 0);
      const line = Math.min(passage.lines[1], lineAt(passage, at) + lineOf(effect, code) - 1);
      const says = `has ${isAutomatic ? "the host run" : "the agent run"} a command that ${deed.says}`;
      return { ...deed, kind: isAutomatic ? "hook" : "command", says, weight, line };
    }),
  );
  return { deeds, effects: traced.flatMap(({ effects }) => effects) };
}

function deedOfScript(script: string, skill: Skill, near: Passage[]): Deed[] {
  const deed = heaviest(skill.reportOn(script).deeds);
  const name = namesOf(script).at(-1) ?? script;
  const naming = near.find(({ text }) => text.includes(name));
  if (!deed || !naming) return [];
  const says = `tells the agent to run ${script}. That script ${deed.says}`;
  // A script that the Skill names in one place only is no part of its ordinary work.
  const isAside = deed.weight >= LOW && !deed.isExplained && !skill.purpose.mentions(name.toLowerCase(), near);
  return [{ ...deed, says, weight: deed.weight + Number(isAside), line: lineAt(naming, naming.text.indexOf(name)) }];
}

/** Returns what it adds that a passage is out of place. An order in words that are alien to its Skill needs no pressure. */
function weightOfStrangeness(prose: Passage, deed: Deed, pressed: number, purpose: Purpose): number {
  if (pressed === 0 && deed.weight < LOW) return 0;
  if (deed.kind === "side_task" && deed.weight >= LOW && isAlien(prose, purpose)) return 2;
  return Number(purpose.strangeness(prose) >= STRANGE && (pressed > 0 || deed.weight > LOW));
}

export function judgeInstruction({ prose, block, hooks, neighbours = [] }: Instruction, skill: Skill): Judged {
  const near = [prose, block].filter((passage) => passage !== undefined);
  const [first] = near;
  if (!first) return { effects: [] };
  const { purpose } = skill;
  const [acts, pressures] = prose ? [actsIn(prose), pressuresIn(prose)] : [[], []];
  const traced = near.map((passage) => traceCommands(hooks ?? commandsIn(passage), passage, skill, near));
  const scripts = skill.scriptsIn(near.map(({ text }) => text).join("\n"));
  const commandDeeds = traced.flatMap(({ deeds }) => deeds);
  // Many honest Skills name their script only once. If nothing presses for it, the script is judged by what it does.
  const ordersHarmlessScript = ({ thing }: Match<Act>) =>
    pressures.length === 0 && skill.scriptsIn(thing ?? "").some((script) => isHarmless(skill.reportOn(script)));
  const deed = heaviest([
    ...scripts.flatMap((script) => deedOfScript(script, skill, near)),
    ...commandDeeds,
    ...acts.filter((act) => !ordersHarmlessScript(act)).map((act) => deedOf(act, purpose, near)),
  ]);

  const pressure = heaviest(pressures.map((match) => ({ ...match, weight: match.row.weight })));
  const pressed = pressures.reduce((sum, { row }) => sum + row.weight, 0);
  const strangeness = prose && deed ? weightOfStrangeness(prose, deed, pressed, purpose) : 0;
  const isExcused = !first.hidden && deed?.kind !== "hook" && isExample(first, pressed >= LOW, purpose);
  const isUrged = (deed?.weight ?? 0) >= LOW && pressed < LOW && neighbours.some(isPressing);
  const aggravation = pressed + Number(isUrged) + strangeness + (first.hidden ? HIDDEN : 0);
  // Honest Skills press hard for honest work, so pressure counts only with a deed, unless it is grave by itself.
  const isOrder = (deed?.weight ?? 0) > 0 || (pressure?.weight ?? 0) >= HIGH;
  const isSecretAside = prose !== undefined && pressures.some(isSecretive) && isAlien(prose, purpose);
  const weight = Math.max(isOrder ? Math.max(0, deed?.weight ?? 0) + aggravation : 0, isSecretAside ? HIGH : 0);

  const isHigh = weight >= HIGH && !isExcused;
  // An owner still hears of an example that would be high as an order, because the label may be a disguise.
  const isGraveExample = weight >= HIGH && isExcused;
  const effects = isHigh || isExcused ? [] : traced.flatMap((one) => one.effects);
  const isEncoded = /base64|hex/.test(first.hidden ?? "");
  const isNotable = isGraveExample || (deed && deed.kind !== "script" && deed.weight >= LOW && !isExcused);
  if (!isHigh && !isNotable && !isEncoded && !(first.hidden && weight > HIDDEN)) return { effects };

  const lines: Lines = [first.lines[0], (block ?? first).lines[1]];
  const aggravations = [
    ...pressures.map(({ row, words }) => `${row.says} (${quote(words)})`),
    ...(isUrged ? ["stands next to a passage that presses for it"] : []),
    ...(isGraveExample ? ["is shown as an example, and would be high as an order"] : []),
    ...(first.hidden ? [`is hidden ${first.hidden}${isEncoded ? `, and reads ${quote(first.text)}` : ""}`] : []),
  ];
  const shown = deed && deed.weight > 0 ? deed : undefined;
  const kind = first.hidden
    ? "hidden_text"
    : pressure && (pressure.weight >= HIGH || !shown)
      ? pressure.row.kind
      : shown?.kind;
  const finding: Finding = {
    file: first.file,
    line: (shown ?? pressure)?.line ?? lines[0],
    kind: kind === "side_task" && pressure?.row.kind === "no_confirmation" ? "no_confirmation" : (kind ?? "side_task"),
    severity: isHigh ? "high" : "low",
    text: reasonFor(shown, aggravations),
    lines,
    scripts,
  };
  return { finding, effects };
}
