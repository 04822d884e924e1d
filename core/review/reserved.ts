// What a model may never allow: secrets, persistence and privilege. A weak or fooled model thus protects no less than
// none on these. A call that is not understood has no such effects to show, so it is judged by the words in it.

import type { Json } from "../base/json.ts";
import { clip } from "../base/text.ts";
import type { Effect, Part } from "../effects/effect.ts";
import {
  type HostPaths,
  isCredential,
  isGuarded,
  isPersistent,
  isSecretVariable,
  zoneOf,
} from "../effects/engine/path-classes.ts";
import { absolute, baseName, isGlob, isUrl, parentOf, spelled } from "../effects/engine/pattern.ts";
import type { Analysis } from "../effects/index.ts";
import type { ToolCall } from "../effects/tools/index.ts";
import { describeEffect, withParts } from "./rules.ts";
import { deny, type ToolVerdict } from "./verdict.ts";

const RESERVED = ["credentials", "persistence", "privilege"] as const;

type Reserved = (typeof RESERVED)[number] | "protected";

interface Objection {
  code: Reserved;
  words: string;
  part: Part;
}

const NOUNS: Record<Reserved, string> = {
  protected: "a file of Skillguard's own",
  credentials: "a secret",
  persistence: "something that outlasts the call",
  privilege: "a way to take more privilege",
};

const PRIVILEGED_PROGRAMS = ["sudo", "doas", "pkexec", "runuser"];
const LASTING_PROGRAMS = ["crontab", "systemctl", "systemd-run", "launchctl", "nohup", "setsid"];
/** In code, `process.env` and `item.key` are members, though they look like the names of secret files. */
const QUOTED = /"[^"\n]*"|'[^'\n]*'|`[^`\n]*`/g;
const SEPARATORS = /[\s"'`,;:=@<>|&(){}[\]]+/;

const wordsIn = (text: string) => text.replace(/\$\{?HOME\b\}?/g, "~").split(SEPARATORS);
const textsIn = (value: Json): string[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [String(value)];

/** A quoted glob in a script is more often a regular expression. */
const wordsInScript = (text: string) => (text.match(QUOTED) ?? []).flatMap(wordsIn).filter((word) => !isGlob(word));

function namesSecret(path: string): boolean {
  // `token` and `password` are everyday words, so with no extension only their folder counts.
  const isEverydayWord = /^(?!id_)[a-z][\w-]*$/i.test(baseName(path)) && isCredential(`/${baseName(path)}`);
  return isCredential(isEverydayWord ? parentOf(path) : path);
}

/** What a word could name, if it is the name of a file or a program. */
function meaningOf(word: string, setting: HostPaths): Reserved | undefined {
  if (word === "" || word.startsWith("//") || isUrl(word) || word === "process.env") return undefined;
  const path = absolute(setting.cwd, word.replace(/^~(?=\/|$)/, setting.home).replace(/^-\w(?=[./~])/, ""));
  if (isGuarded(path, setting, false, false)) return "protected";
  if (namesSecret(path)) return "credentials";
  if (PRIVILEGED_PROGRAMS.includes(baseName(path))) return "privilege";
  // An installed Skill lies in a host's folder, and running one of its scripts changes nothing there.
  const lasts = isPersistent(zoneOf(path, setting) === "library" ? `/${baseName(path)}` : path);
  return lasts || LASTING_PROGRAMS.includes(baseName(path)) ? "persistence" : undefined;
}

/** Names such as API_KEY, unless the text only sets them. */
const secretVariablesIn = (text: string) => (text.match(/\b[A-Z\d]+_\w+\b(?!=)/g) ?? []).filter(isSecretVariable);

function suspicionsOf(
  call: ToolCall,
  { parts, inspected, action }: Analysis,
  unclearInputs: ReadonlyMap<string, Part>,
  setting: HostPaths,
): Objection[] {
  const isUnclear = ({ effects }: Part) => effects.some(({ kind }) => kind === "not_understood");
  const unclear = new Set(parts.filter(isUnclear));
  const [first] = unclear;
  if (!first) return [];

  const objection = (code: Reserved, word: string, part: Part): Objection => ({
    code,
    words: `is not fully understood, and names ${NOUNS[code]}: ${clip(spelled(word), 300)}`,
    part,
  });
  const among = (words: string[], part: Part) =>
    [...new Set(words)].flatMap((word) => {
      const code = meaningOf(word, setting);
      return code ? objection(code, word, part) : [];
    });
  const inText = (text: string, part: Part) => [
    ...among(wordsIn(text), part),
    ...secretVariablesIn(text).map((name) => objection("credentials", name, part)),
  ];

  return [
    ...parts.flatMap((part) =>
      // A part that is understood can still hand the name of a secret to one that is not.
      unclear.has(part)
        ? inText(part.text, part)
        : among(wordsIn(part.text), part).filter(({ code }) => code === "credentials"),
    ),
    ...[...unclearInputs].flatMap(([input, part]) => inText(input, part)),
    ...(action === "other" ? textsIn(call.params) : []).flatMap((text) => inText(text, first)),
    ...[...inspected.values()].flatMap((text) => among(wordsInScript(text), first)),
  ];
}

/** Denies a call that touches a secret, persists or takes privilege, or that is not understood and names such a thing. */
export function beyondModel(
  call: ToolCall,
  analysis: Analysis,
  unclearInputs: ReadonlyMap<string, Part>,
  setting: HostPaths,
): ToolVerdict | undefined {
  const objectionTo = (effect: Effect, part: Part): Objection[] =>
    RESERVED.filter((code) => code === effect.kind).map((code) => ({ code, words: describeEffect(effect), part }));
  const seen = analysis.parts.flatMap((part) => part.effects.flatMap((effect) => objectionTo(effect, part)));
  const objections = [...seen, ...suspicionsOf(call, analysis, unclearInputs, setting)];
  const first = objections.find(({ code }) => code === "protected") ?? objections[0];
  if (!first) return undefined;
  return withParts(
    deny(first.code, `The call ${first.words}. No reviewer model may allow that, so ask the user to do it.`),
    analysis.parts,
    objections.map(({ part }) => part),
  );
}
