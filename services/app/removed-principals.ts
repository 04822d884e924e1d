// Tells an owner who takes a principal out of the config everything that still refers to it, all at once.

import { checkAlerts } from "../../core/alerts/check.ts";
import { hasEnded, leaseStatus } from "../../core/authorization/lease.ts";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import { clip, formatList, show } from "../../core/base/text.ts";
import { checkConfig } from "../../core/config/check.ts";
import { resolveConfig } from "../../core/config/resolve.ts";
import { ConfigFile } from "../../core/config/schema.ts";
import { isVerbatim } from "../../core/config/verbatim.ts";
import { parseSource } from "../../core/input/document.ts";
import { FileError, type Issue, type LocatedIssue } from "../../core/input/issues.ts";
import { checkHouseRules } from "../../core/policy/check-house-rules.ts";
import { compileSkill } from "../../core/policy/compile-skill.ts";
import type { Clock } from "../../core/ports/clock.ts";
import type { Store } from "../../core/ports/store.ts";
import { readText } from "../home/files.ts";
import type { Home } from "../home/layout.ts";

type Records = Pick<Store, "verifiers" | "skills" | "leases" | "settings">;

/** The principals that the config file no longer has, and a line of text for each thing that refers to them. */
export interface Removal {
  ids: string[];
  config: string[];
  skills: string[];
  /** The Skills' other errors under the new config, such as needing more approvals than there are owners. */
  brokenSkills: string[];
  leases: string[];
}

/** Compares the config file with the principals that the store knows. Returns undefined if none has been removed. */
export function findRemoval(home: Home, store: Records, clock: Clock): Removal | undefined {
  const source = unlessMalformed(() => parseSource(readText(home.config), home.config, isVerbatim));
  const file = source && unlessMalformed(() => source.as(ConfigFile));
  if (!file) return undefined;
  const ids = [...store.verifiers.all().keys()].filter((id) => !file.principals.has(id) && !file.adapters.has(id));
  if (ids.length === 0) return undefined;

  // A guard on a fact's source is found only once the fact no longer lists that source.
  const cleaned = withoutSources(file, ids);
  const config = resolveConfig(cleaned, "");
  const isAboutThem = ({ message }: { message: string }) => mentions(message, ids);
  const inConfig = [...checkConfig(file), ...checkHouseRules(config), ...checkAlerts(config)].filter(isAboutThem);

  const inSkills = (isWanted: (issue: LocatedIssue) => boolean) =>
    [...store.skills.all().values()].flatMap((skill) =>
      (unlessMalformed(() => compileSkill(skill, config).problems) ?? [])
        .filter(isWanted)
        .map((issue) => `the Skill ${skill.name}, at ${placeOf(issue)}  ${withoutSuggestion(issue.message)}`),
    );

  return {
    ids,
    config: [...new Set(inConfig.map((issue) => `${placeOf(source.locate(issue))}  ${describeUse(issue, cleaned)}`))],
    skills: inSkills(isAboutThem),
    brokenSkills: inSkills((issue) => issue.severity === "error" && !isAboutThem(issue)),
    leases: describeLeases(ids, store, clock),
  };
}

/** Turns the error of a config that was refused into one that lists every reference, in the order in which to mend them. */
export function explainRemoval(error: unknown, find: () => Removal | undefined): unknown {
  const removal = error instanceof FileError ? find() : undefined;
  if (!removal || !mentions(messageOf(error), removal.ids)) return error;
  const { ids, config, skills, brokenSkills, leases } = removal;
  const names = formatList(ids, "and");
  const others = messageOf(error)
    .split("\n")
    .filter((line) => !mentions(line, ids));
  const steps = [
    {
      lines: [...skills, ...brokenSkills],
      todo: "Edit these Skills and run skillguard skill add, or run skillguard skill remove",
    },
    { lines: config, todo: `Take ${names} out of these places in the config` },
    { lines: others, todo: "Mend these other problems" },
  ].filter(({ lines }) => lines.length > 0);
  const apply = `Apply the config again, with skillguard reload or up${leases.length > 0 ? ". That revokes these leases:" : "."}`;

  const message = [
    `${names} cannot be removed yet, and nothing has changed. Take these steps in order:`,
    ...steps.flatMap(({ todo, lines }, index) => [`${index + 1}. ${todo}:`, ...lines.map(indented)]),
    `${steps.length + 1}. ${apply}`,
    ...leases.map(indented),
  ];
  return new SkillguardError("invalid", message.join("\n"), { cause: error });
}

/** Says what a removal that has gone ahead has ended, and what it has left behind. */
export function describeAftermath({ config, skills, leases }: Removal): string[] {
  return [
    ...leases.map((lease) => `revoked the lease ${lease}`),
    ...[...config, ...skills].map((place) => `a removed principal is still named in ${place}`),
  ];
}

const indented = (line: string) => `   ${line}`;
const placeOf = ({ file, line, column }: LocatedIssue) => `${file}:${line}:${column}`;

/** A removed principal is not a misspelt one, so the name of another is no help. */
const withoutSuggestion = (message: string) => message.replace(/\. (Did you mean|Expected) .*$/, "");

/** Whether a check's message is about one of these ids. Such messages put an unknown name in quotes. */
const mentions = (message: string, ids: string[]) => ids.some((id) => message.includes(show(id)));

function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}

function withoutSources(file: ConfigFile, ids: string[]): ConfigFile {
  const facts = new Map(file.facts);
  for (const [name, fact] of facts)
    facts.set(name, { ...fact, sources: fact.sources.filter((id) => !ids.includes(id)) });
  return { ...file, facts };
}

function describeUse({ path, message }: Issue, { facts, adapters }: ConfigFile): string {
  const use = `${path.filter((key) => typeof key === "string").join(".")}: ${withoutSuggestion(message)}`;
  const fact = path[0] === "facts" ? String(path[1]) : undefined;
  if (fact === undefined || facts.get(fact)?.sources.length !== 0) return use;
  const hasSensor = [...adapters.values()].some(({ sensors }) =>
    [...sensors.values()].some((sensor) => sensor.fact === fact),
  );
  return hasSensor ? use : `${use}. Nothing else reports ${fact}, so give it another source`;
}

/** Describes the leases that have not ended, and that these principals hold or have granted. */
function describeLeases(ids: string[], store: Records, clock: Clock): string[] {
  const commit = store.settings.get("commit") ?? "";
  const context = {
    now: clock.now(),
    commit,
    boot: clock.boot,
    clockSynchronised: clock.synchronised(),
    timezone: undefined,
  };
  return store.leases
    .all()
    .filter((lease) => ids.includes(lease.grantee) || ids.includes(lease.issuer))
    .filter((lease) => !hasEnded(leaseStatus(lease, context)))
    .map(({ id, issuer, grantee, scope }) => `${id}, from ${issuer} to ${grantee}, for ${clip(scope.join(" "), 120)}`);
}
