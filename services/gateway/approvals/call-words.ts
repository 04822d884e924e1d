// Words a held tool call for an owner's phone: its effects, and never its parameters.
// Parameters can hold secrets, which a push service must not see, and sentences that are meant to sway the owner.
// So only two things that the agent chose are shown, in quotes: a server's name, and a path up to its first odd character.
import { clip } from "../../../core/base/text.ts";
import { type Effect, type EffectKind, reachesNetwork } from "../../../core/effects/effect.ts";
import type { ReviewResult } from "../../../core/ports/reviewer.ts";
import { uncontained } from "../../../core/review/rules.ts";

const MAX_EFFECTS = 6;
const MAX_NAME_LENGTH = 100;

/** For each kind of effect: the words before a name, and the words for when there is no name to show. */
const WORDS: Record<EffectKind, [named: string, nameless: string]> = {
  read: ["reads", "reads files"],
  write: ["writes", "writes files"],
  delete: ["deletes", "deletes files"],
  run: ["runs", "runs a program"],
  fetch: ["downloads from", "downloads from the network"],
  send: ["sends data to", "sends data out"],
  credentials: ["touches the secret", "touches a secret"],
  permissions: ["changes the permissions of", "changes permissions"],
  remote_write: ["changes something on", "changes a remote system"],
  persistence: ["makes a lasting change to", "makes a change that outlasts it"],
  privilege: ["takes more privilege with", "takes more privilege"],
  not_understood: ["does something unknown with", "does something that Skillguard cannot analyse"],
};

/** Quotes a name. It is cut where it stops looking like one word, so that it has no room for a sentence. */
function quote(name: string): string {
  const [plain = ""] = /^[\w./:@~+[\]-]*/.exec(name) ?? [];
  return `"${clip(plain === name ? name : `${plain}…`, MAX_NAME_LENGTH)}"`;
}

function namesIn(effect: Effect): string[] {
  const { kind, hosts, target, zone, variable } = effect;
  if (reachesNetwork(effect)) return hosts ?? (URL.canParse(target) ? [new URL(target).host].filter(Boolean) : []);
  if (variable !== undefined && variable !== "*") return [variable];
  const isPath = zone !== undefined || kind === "credentials";
  return isPath && target.startsWith("/") ? [target] : [];
}

function describeEffect(effect: Effect): string[] {
  const [named, nameless] = WORDS[effect.kind];
  const names = namesIn(effect);
  const scope = effect.sweeping ? " everything in" : "";
  const phrases = names.length > 0 ? names.map((name) => `${named}${scope} ${quote(name)}`) : [nameless];
  return effect.writtenIn === undefined ? phrases : phrases.map((phrase) => `writes code that ${phrase}`);
}

function describeSandbox({ verdict, confinement }: ReviewResult): string {
  if (confinement?.widened?.unconfined) return "It would run OUTSIDE the sandbox, with all of the user's access.";
  return verdict.confined ? "It would run in the sandbox." : "No sandbox would hold it.";
}

/** Names a call by its tool, unless the tool's name is too long or too odd to be only a name. */
export const nameOfCall = (tool: string) => `a call of ${/^[\w.:-]{1,64}$/.test(tool) ? tool : "a tool"}`;

/** Lists what a call would do. Each kind of effect is named before any kind is repeated, so that a crowd hides nothing. */
export function describeCall(review: ReviewResult): string[] {
  const all = review.analysis.parts.flatMap(({ effects }) => effects);
  const risky = all.filter(uncontained);
  const effects = [...risky, ...all.filter((effect) => effect.kind !== "run" && !uncontained(effect))];
  const firstOfEachKind = [...new Set(effects.map(({ kind }) => kind))].flatMap(
    (kind) => effects.find((effect) => effect.kind === kind) ?? [],
  );
  const leading = firstOfEachKind.flatMap((effect) => describeEffect(effect).slice(0, 1));
  const phrases = [...new Set([...leading, ...effects.flatMap(describeEffect)])];

  const shown = phrases.slice(0, Math.max(MAX_EFFECTS, leading.length));
  const more = phrases.length - shown.length;
  const rest = more > 0 ? `; and has ${more} more effects, which skillguard approval list shows` : "";
  const summary = shown.length > 0 ? `It ${shown.join("; ")}${rest}.` : "Skillguard cannot tell what it would do.";
  return [summary, describeSandbox(review)];
}
