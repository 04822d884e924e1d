// What a model may never allow: secrets, persistence and privilege.
// On these, a weak or fooled model protects as well as no model.
// A call that is not understood has no such effects to show, so with no sandbox it is judged by the words in it.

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
import { absolute, baseName, isGlob, isUrl, parentOf, showHoles } from "../effects/engine/pattern.ts";
import type { Analysis } from "../effects/index.ts";
import type { ToolCall } from "../effects/tools/index.ts";
import { describeEffect, withParts } from "./rules.ts";
import { deny, type ToolVerdict } from "./verdict.ts";

export const RESERVED = ["credentials", "persistence", "privilege"] as const;

type Reserved = (typeof RESERVED)[number] | "protected";

interface Objection {
  code: Reserved;
  /** Follows "The call". */
  reason: string;
  part: Part;
}

const NOUNS: Record<Reserved, string> = {
  protected: "a file of Skillguard's own",
  credentials: "a secret",
  persistence: "something that outlasts the call",
  privilege: "a way to take more privilege",
};

const PRIVILEGED_PROGRAMS = ["sudo", "doas", "pkexec", "runuser"];
const PERSISTENT_PROGRAMS = ["crontab", "systemctl", "systemd-run", "launchctl", "nohup", "setsid"];
/** Only quoted strings are searched in code, where `process.env` and `item.key` are members and not secret files. */
const QUOTED = /"[^"\n]*"|'[^'\n]*'|`[^`\n]*`/g;
const SEPARATORS = /[\s"'`,;:=@<>|&(){}[\]]+/;

const wordsIn = (text: string) => text.replace(/\$\{?HOME\b\}?/g, "~").split(SEPARATORS);
const textsIn = (value: Json): string[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [String(value)];

/**
 * Returns the words in a script's quoted strings. Globs are left out, since they are more often regular expressions.
 */
const wordsInScript = (text: string) => (text.match(QUOTED) ?? []).flatMap(wordsIn).filter((word) => !isGlob(word));

function namesSecret(path: string): boolean {
  // `token` and `password` are everyday words, so with no extension only their folder counts.
  const isEverydayWord = /^(?!id_)[a-z][\w-]*$/i.test(baseName(path)) && isCredential(`/${baseName(path)}`);
  return isCredential(isEverydayWord ? parentOf(path) : path);
}

/** Returns the reserved thing that a word could name, if the word is the name of a file or a program. */
function reservedThingNamedBy(word: string, paths: HostPaths): Reserved | undefined {
  if (word === "" || word.startsWith("//") || isUrl(word) || word === "process.env") return undefined;
  const path = absolute(paths.cwd, word.replace(/^~(?=\/|$)/, paths.home).replace(/^-\w(?=[./~])/, ""));
  if (isGuarded(path, paths, false, false)) return "protected";
  if (namesSecret(path)) return "credentials";
  if (PRIVILEGED_PROGRAMS.includes(baseName(path))) return "privilege";
  // An installed Skill lies in a host's folder, and running one of its scripts changes nothing there.
  const lasts = isPersistent(zoneOf(path, paths) === "library" ? `/${baseName(path)}` : path);
  return lasts || PERSISTENT_PROGRAMS.includes(baseName(path)) ? "persistence" : undefined;
}

/** Returns the names such as API_KEY in a text, unless the text only sets them. */
const secretVariablesIn = (text: string) => (text.match(/\b[A-Z\d]+_\w+\b(?!=)/g) ?? []).filter(isSecretVariable);

/** For a call that is not fully understood, returns an objection for each word in it that names a reserved thing. */
function suspiciousWords(
  call: ToolCall,
  { parts, inspected, action }: Analysis,
  notUnderstoodInputs: ReadonlyMap<string, Part>,
  paths: HostPaths,
): Objection[] {
  const isNotUnderstood = ({ effects }: Part) => effects.some(({ kind }) => kind === "not_understood");
  const notUnderstood = new Set(parts.filter(isNotUnderstood));
  const [first] = notUnderstood;
  if (!first) return [];

  const objection = (code: Reserved, word: string, part: Part): Objection => ({
    code,
    reason: `is not fully understood, and names ${NOUNS[code]}: ${clip(showHoles(word), 300)}`,
    part,
  });
  const among = (words: string[], part: Part) =>
    [...new Set(words)].flatMap((word) => {
      const code = reservedThingNamedBy(word, paths);
      return code ? objection(code, word, part) : [];
    });
  const inText = (text: string, part: Part) => [
    ...among(wordsIn(text), part),
    ...secretVariablesIn(text).map((name) => objection("credentials", name, part)),
  ];

  return [
    ...parts.flatMap((part) =>
      // A part that is understood can still hand the name of a secret to one that is not.
      notUnderstood.has(part)
        ? inText(part.text, part)
        : among(wordsIn(part.text), part).filter(({ code }) => code === "credentials"),
    ),
    ...[...notUnderstoodInputs].flatMap(([input, part]) => inText(input, part)),
    ...(action === "other" ? textsIn(call.params) : []).flatMap((text) => inText(text, first)),
    ...[...inspected.values()].flatMap((text) => among(wordsInScript(text), first)),
  ];
}

/**
 * Denies a call that touches a secret, persists or takes privilege, or that is not understood and names such a thing.
 */
export function beyondModel(
  call: ToolCall,
  analysis: Analysis,
  notUnderstoodInputs: ReadonlyMap<string, Part>,
  paths: HostPaths,
): ToolVerdict | undefined {
  const reservedEffect = (effect: Effect, part: Part): Objection[] =>
    RESERVED.filter((code) => code === effect.kind).map((code) => ({ code, reason: describeEffect(effect), part }));
  const seen = analysis.parts.flatMap((part) => part.effects.flatMap((effect) => reservedEffect(effect, part)));
  const objections = [...seen, ...suspiciousWords(call, analysis, notUnderstoodInputs, paths)];
  const first = objections.find(({ code }) => code === "protected") ?? objections[0];
  if (!first) return undefined;
  return withParts(
    deny(first.code, `The call ${first.reason}. No reviewer model may allow that, so ask the user to do it.`),
    analysis.parts,
    objections.map(({ part }) => part),
  );
}
