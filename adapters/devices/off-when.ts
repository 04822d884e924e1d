import type { OffWhen } from "../../core/devices/kinds/relay.ts";
import type { ValueType } from "../../core/input/value-type.ts";
import type { GatewayLink } from "./heartbeat.ts";
import type { OwnSensor } from "./own-sensor.ts";

/** A relay's `off_when`, as far as this adapter's own sensors show it. The gateway acts on every other source. */
export interface OffWhenWatch {
  holds(): boolean;
  /** Calls `listener` each time that the condition begins to hold. */
  onStart(listener: () => void): void;
  /** Asks the gateway whether a condition that holds has been lifted, as it is when an owner overrules a sensor. */
  recheck(): Promise<void>;
}

/** `sensors` are this adapter's sensors of the condition's fact. */
export function watchOffWhen(id: string, { value }: OffWhen, sensors: OwnSensor[], link: GatewayLink): OffWhenWatch {
  const type = typeOf(value);
  /** The sensors whose last usable reading was the value. A sensor that goes silent stays in here. */
  const holding = new Set<OwnSensor>();
  const listeners: (() => void)[] = [];
  const holds = () => holding.size > 0;

  function note(sensor: OwnSensor, hasValue: boolean): void {
    const starts = hasValue && !holds();
    holding[hasValue ? "add" : "delete"](sensor);
    if (starts) for (const listener of listeners) listener();
  }

  for (const sensor of sensors) {
    sensor.watch(() => {
      const seen = sensor.valueAs(type);
      if (seen !== undefined) note(sensor, seen === value);
    });
  }

  // The gateway remembers the readings from before this adapter started. Its word counts unless we know of a newer one.
  link.onBriefing(id, (briefing, askedAt) => {
    const sources = briefing?.kept_off_by;
    for (const sensor of sensors)
      if (sources && sensor.wasUpToDateAt(askedAt)) note(sensor, sources.includes(sensor.id));
  });
  link.pollWhile(holds);

  return {
    holds,
    onStart: (listener) => void listeners.push(listener),
    async recheck() {
      if (holds()) await link.refresh();
    },
  };
}

/** An adapter's section does not say what type a fact has, but the gateway has checked that the value is of that type. */
function typeOf(value: OffWhen["value"]): ValueType {
  if (typeof value === "string") return { type: "string" };
  return { type: typeof value === "number" ? "number" : "boolean" };
}
