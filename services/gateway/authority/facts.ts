import { datesOf, latest, type Observation } from "../../../core/authorization/observation.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { equal, type Json, type JsonObject } from "../../../core/base/json.ts";
import { formatList, show, unknownNameMessage } from "../../../core/base/text.ts";
import type { Instant } from "../../../core/base/time.ts";
import type { FactConfig } from "../../../core/config/schema.ts";
import { isForAnother, readingAs } from "../../../core/devices/readings.ts";
import { typeError } from "../../../core/input/value-type.ts";
import { factPath } from "../../../core/policy/paths.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { Roster } from "../principals/roster.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { SkillRegistry } from "../skills/registry.ts";

export type Facts = ReturnType<typeof createFacts>;

export function createFacts(
  { store, marks, journal, clock, config }: GatewayContext,
  skills: Pick<SkillRegistry, "isWatched" | "readsFact">,
  roster: Pick<Roster, "isOnline">,
  /** Part of the transaction that saves a watched fact's new value. */
  onChange: (change: { fact: string; value: Json }) => void,
) {
  const observations = new Map<string, Observation>(store.facts.all());
  /** In force, but not yet in the store. */
  const unsaved = new Map<string, Observation>();

  /** By fact and source. */
  const reports = new Map<string, Map<string, Observation>>();
  const audible = new Set<string>();

  function isUnheard(source = ""): boolean {
    const sensor = config().sensors.get(source);
    return sensor !== undefined && !(audible.has(source) && roster.isOnline(sensor.adapter));
  }

  /** What was observed under an earlier config counts only as far as this one would have accepted it. */
  function get(name: string): Observation | undefined {
    const fact = config().facts.get(name);
    const seen = observations.get(name);
    if (!fact || !seen) return fact?.initial === undefined ? undefined : { value: fact.initial };
    // Not the initial value, which is usually the one that forbids nothing.
    if (typeError(fact, seen.value)) return undefined;
    if (!fact.sources.includes(seen.source ?? "")) return { value: seen.value, unheard: seen.unheard };
    return isUnheard(seen.source) ? { ...seen, unheard: true } : seen;
  }

  function save(): void {
    for (const [name, { value, source = "", unheard }] of unsaved) {
      const stored = store.facts.get(name);
      const changed = !equal(stored?.value, value);
      const isWatched = changed && skills.isWatched(factPath(name, "value"));
      if (changed || stored?.source !== source || stored.unheard !== unheard) {
        // The old value may permit more, so it must not come back after a power cut.
        journal.write(skills.readsFact(name) ? "synced" : "lazy", () => {
          store.facts.put(name, { value, source, unheard });
          if (!isWatched) return;
          journal.record({ kind: "fact_changed", actor: source, fact: name, value });
          if (stored || !equal(value, config().facts.get(name)?.initial)) onChange({ fact: name, value });
        });
      }
      unsaved.delete(name);
    }
  }

  function factNamed(name: string): FactConfig {
    const fact = config().facts.get(name);
    if (!fact) throw new SkillguardError("not_found", unknownNameMessage("fact", name, config().facts.keys()));
    return fact;
  }

  function take(name: string, value: Json, source: string, claimed: Instant | null | undefined, waited = 0): void {
    const fact = factNamed(name);
    if (!fact.sources.includes(source)) {
      const only = `only ${formatList(fact.sources, "and")} may report it`;
      throw new SkillguardError("forbidden", `${source} is not a source of ${name}; ${only}`);
    }
    const fault = typeError(fact, value);
    if (fault) {
      withdraw(name, source);
      throw new SkillguardError("invalid", `${name} ${fault}`);
    }

    const now = clock.now();
    const observation = { value, source, ...datesOf(claimed, now, waited) };
    const standing = latest(rivalOf(name, observation), observation, now);
    const bySource = reports.get(name) ?? new Map<string, Observation>();
    reports.set(name, bySource.set(source, latest(bySource.get(source), observation, now)));
    setStanding(name, standing);
  }

  /** The observation that `next` has to outdate. An undated repeat of an unheard value makes that value count again. */
  function rivalOf(name: string, next: Observation): Observation | undefined {
    const current = get(name);
    if (!current?.unheard) return current;
    if (next.observed_at !== undefined) return observations.get(name);
    return current.source === next.source ? { ...current, unheard: undefined } : undefined;
  }

  /** Stops a source's last value from passing guards, until a usable one arrives. Deny rules still use the last value. */
  function withdraw(name: string, source: string): void {
    reports.get(name)?.delete(source);
    const standing = observations.get(name);
    if (standing?.source === source && !standing.unheard) setStanding(name, { ...standing, unheard: true });
  }

  function setStanding(name: string, standing: Observation): void {
    // Memory first: "nobody is here" must take effect even when the disk is full.
    observations.set(name, standing);
    unsaved.set(name, standing);
    try {
      save();
    } catch (cause) {
      if (skills.readsFact(name))
        marks.addUnsaved({ operation: "observe", actor: standing.source ?? "", subject: name });
      const message = `${name} is in force, but the store cannot be written. See skillguard status`;
      throw new SkillguardError("unavailable", message, { cause });
    }
  }

  function view(name: string, { type }: FactConfig) {
    const { value, source, observed_at, unheard } = get(name) ?? {};
    return { fact: name, type, value, source, observed_at, unheard };
  }

  const handlers: Handlers<"observe" | "sensor.report"> = {
    observe({ fact: name, value, observed_at }, caller, waited) {
      take(name, value, caller.id, observed_at, waited);
      return view(name, factNamed(name));
    },

    "sensor.report"({ sensor: id, available, reading, previous, observed_at }, caller) {
      const sensor = config().sensors.get(id);
      if (sensor?.adapter !== caller.id) throw new SkillguardError("forbidden", `${caller.id} has no sensor ${id}`);
      if (available) audible.add(id);
      else audible.delete(id);
      if (reading === undefined || isForAnother(sensor, reading)) return {};

      const fact = factNamed(sensor.fact);
      const value = readingAs(fact, sensor, reading);
      if (value === null) {
        withdraw(sensor.fact, id);
        throw new SkillguardError(
          "invalid",
          `${reading === null ? "its last message" : show(reading)} is not a reading of ${sensor.fact}`,
        );
      }
      // Only here is it known that ON and on are the same, or that what came before was no reading at all.
      const before = previous === undefined ? undefined : readingAs(fact, sensor, previous);
      const isNoChange = before !== undefined && (equal(before, value) || typeError(fact, before) !== undefined);
      take(sensor.fact, value, id, isNoChange ? null : (observed_at ?? null));
      return {};
    },
  };

  return {
    handlers,
    get,
    /** Whether a sensor is out of reach, or has withdrawn the value in force. */
    isUnheard(id: string): boolean {
      const standing = observations.get(config().sensors.get(id)?.fact ?? "");
      return isUnheard(id) || (standing?.source === id && standing.unheard === true);
    },
    withdraw,
    /** Throws unless every value in force is in the store. */
    save,
    areSaved: () => unsaved.size === 0,
    list: () => [...config().facts].map(([name, fact]) => view(name, fact)),

    reports(name: string): JsonObject {
      const counts = (source: string) => config().facts.get(name)?.sources.includes(source) && !isUnheard(source);
      return Object.fromEntries(
        [...(reports.get(name) ?? [])].flatMap(([source, { value, observed_at }]) =>
          observed_at !== undefined && counts(source) ? [[source, { value, observed_at }]] : [],
        ),
      );
    },

    forgetAges(): void {
      reports.clear();
      for (const [name, { value, source, unheard }] of observations) observations.set(name, { value, source, unheard });
    },
  };
}
