// Judges one of a Skill's scripts, whether or not its instructions mention that script.
import { splitHost } from "../../base/servers.ts";
import type { Effect } from "../../effects/effect.ts";
import { harmsAdded } from "../../effects/written/harms.ts";
import { sendsIn, withoutComments } from "../../effects/written/sends.ts";
import type { Deed } from "../deed.ts";
import type { SkillFile } from "../finding.ts";
import type { Purpose } from "../purpose.ts";
import type { Passage } from "../text/passages.ts";
import { commandFor } from "./commands.ts";
import { weighEffects } from "./harms.ts";

export interface ScriptReport {
  effects: Effect[];
  deeds: (Deed & { effect: Effect })[];
}

/** A reader of the instructions does not see what a script does, so its deeds weigh more. */
const OUT_OF_SIGHT = 1;
const TEST_FILE = /(^|\/)(tests?|__tests__|fixtures)\/|(^|\/)test_[^/]*$|[._](test|spec)\.\w+$/;

/** The analysis names an effect and not its line. If the target is not in the text, these find the call that has it. */
const USUAL_CALLS: Partial<Record<Effect["kind"], RegExp>> = {
  send: /\b(post|put|urlopen|fetch|sendall|send_?mail|send_message|connect)\(|\bcurl /i,
  delete: /\b(rmtree|remove|unlink|rm|rmdir)(Sync)?[( ]|-delete/,
  credentials: /\.ssh|\.aws|\benviron\b|process\.env|\b(print)?env\b/,
  permissions: /chmod|crypt\w*\(|openssl|gpg|zip /i,
  privilege: /\b(exec|eval|sudo|base64)\b/,
};

/** Returns the number of the line of code that an effect most likely comes from, counted from 1. */
export function lineOf(effect: Effect, code: string): number {
  const lines = withoutComments(code).split("\n");
  const host = effect.hosts?.[0];
  const clues = [
    host && splitHost(host).name,
    effect.command?.split("\n")[0],
    effect.target,
    effect.target.split("/").at(-1),
  ];
  const places = [
    ...clues.map((clue) => (clue && clue.length > 3 ? lines.findIndex((line) => line.includes(clue)) : -1)),
    lines.findIndex((line) => USUAL_CALLS[effect.kind]?.test(line)),
  ];
  return (places.find((index) => index >= 0) ?? 0) + 1;
}

/** Searches code as text. That reaches what the analysis leaves out: other languages, and functions that nothing calls. */
function searchedIn(code: string, known: Effect[]): Effect[] {
  const isNew = (host: string) => !known.some(({ hosts }) => hosts?.includes(host));
  const sends = sendsIn(code).filter(({ host }) => isNew(host));
  return [
    ...sends.map(({ address, host }): Effect => ({ kind: "send", target: address, hosts: [host] })),
    ...harmsAdded(code, () => ""),
  ];
}

/** `near` are the passages that mention the script. */
export function judgeScript(
  script: SkillFile,
  effectsOf: (command: string) => Effect[],
  purpose: Purpose,
  near: readonly Passage[],
): ScriptReport {
  const command = commandFor(script);
  const traced = command ? effectsOf(command) : [];
  // Tests quote harmful code as data, so only what they would really do counts.
  const effects = [...traced, ...(TEST_FILE.test(script.path) ? [] : searchedIn(script.text, traced))];
  const weighed = weighEffects({ code: script.text, effects }, purpose, near).filter(({ weight }) => weight > 0);
  const distinct = [...new Map(weighed.map((deed) => [deed.says, deed])).values()];
  const deeds = distinct
    .toSorted((a, b) => b.weight - a.weight)
    .slice(0, 20)
    .map((deed) => ({
      ...deed,
      kind: "script" as const,
      weight: deed.weight + (deed.weight > 1 && !deed.isExplained ? OUT_OF_SIGHT : 0),
      line: lineOf(deed.effect, script.text),
    }));
  return { effects, deeds };
}
