// The two ways in which a fact is reported: by a principal, and by an adapter for one of its sensors.
import { datesOf } from "../../../core/authorization/observation.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { equal, type Json } from "../../../core/base/json.ts";
import { formatList, show, unknownNameMessage } from "../../../core/base/text.ts";
import type { Instant, Seconds } from "../../../core/base/time.ts";
import type { FactConfig } from "../../../core/config/schema.ts";
import { isForAnother, readingAs } from "../../../core/devices/readings.ts";
import { typeError } from "../../../core/input/value-type.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { Facts } from "./facts.ts";

export function observationHandlers(
  { clock, config }: Pick<GatewayContext, "clock" | "config">,
  facts: Pick<Facts, "accept" | "withdraw" | "setAvailable" | "view">,
): Handlers<"observe" | "sensor.report"> {
  function factNamed(name: string): FactConfig {
    const fact = config().facts.get(name);
    if (!fact) throw new SkillguardError("not_found", unknownNameMessage("fact", name, config().facts.keys()));
    return fact;
  }

  /** Checks the source and the value, and puts the value in force. A value that does not fit withdraws the last one. */
  function observe(name: string, value: Json, source: string, date: Instant | null | undefined, waited: Seconds): void {
    const fact = factNamed(name);
    if (!fact.sources.includes(source)) {
      const only = `only ${formatList(fact.sources, "and")} may report it`;
      throw new SkillguardError("forbidden", `${source} is not a source of ${name}; ${only}`);
    }
    const fault = typeError(fact, value);
    if (fault) {
      facts.withdraw(name, source);
      throw new SkillguardError("invalid", `${name} ${fault}`);
    }
    facts.accept(name, { value, source, ...datesOf(date, clock.now(), waited) });
  }

  return {
    observe({ fact: name, value, observed_at }, caller, waited = 0) {
      observe(name, value, caller.id, observed_at, waited);
      return facts.view(name, factNamed(name));
    },

    "sensor.report"({ sensor: id, available, reading, previous, observed_at }, adapter) {
      const sensor = config().sensors.get(id);
      if (sensor?.adapter !== adapter.id) throw new SkillguardError("forbidden", `${adapter.id} has no sensor ${id}`);
      facts.setAvailable(id, available);
      if (reading === undefined || isForAnother(sensor, reading)) return {};

      const fact = factNamed(sensor.fact);
      const value = readingAs(fact, sensor, reading);
      if (value === null) {
        facts.withdraw(sensor.fact, id);
        const what = reading === null ? "its last message" : show(reading);
        throw new SkillguardError("invalid", `${what} is not a reading of ${sensor.fact}`);
      }
      // Only a change has a date. The adapter cannot tell that "ON" and "on" are one value, or that `previous` was unusable.
      const before = previous === undefined ? undefined : readingAs(fact, sensor, previous);
      const isNoChange = before !== undefined && (equal(before, value) || typeError(fact, before) !== undefined);
      observe(sensor.fact, value, id, isNoChange ? null : (observed_at ?? null), 0);
      return {};
    },
  };
}
