import { formatList, show, unknownNameMessage } from "../base/text.ts";
import type { OffWhen } from "../devices/kinds/relay.ts";
import { offWhenOf } from "../devices/safety-moves.ts";
import type { Issue, Path } from "../input/issues.ts";
import { typeError } from "../input/value-type.ts";
import type { ConfigFile } from "./schema.ts";
import { isButton } from "./sensors.ts";

/** Checks the facts that an `off_when` and an opener's `closed` name. */
export function* checkSafetyFacts(file: ConfigFile): Generator<Issue> {
  for (const [adapter, { devices }] of file.adapters) {
    for (const [id, device] of devices) {
      const at = (key: string) => ["adapters", adapter, "devices", id, key];
      const offWhen = offWhenOf(device);
      if (offWhen) yield* checkOffWhen(file, id, offWhen, at("off_when"));
      if (device.driver === "opener") yield* checkContact(file, device.closed, at("closed"));
    }
  }
}

function* checkOffWhen(file: ConfigFile, id: string, { fact: name, value }: OffWhen, path: Path): Generator<Issue> {
  const fact = file.facts.get(name);
  const about = (key: string, message: string) => ({ path: [...path, key], message });
  if (!fact) return yield about("fact", unknownNameMessage("fact", name, file.facts.keys()));
  if (fact.type === "list")
    return yield about("fact", `${name} is a list, and off_when needs a boolean, a number or a string`);

  const fault = typeError(fact, value);
  if (fault && fact.values && typeof value === "string")
    yield about("value", unknownNameMessage(`value of ${name}`, value, fact.values));
  else if (fault) yield about("value", `${name} is never ${show(value)}: its value ${fault}`);
  else if (value === true && fact.sources.every((source) => reportsOnlyPresses(file, source)))
    yield about(
      "fact",
      `only buttons report ${name}, so one press would keep ${id} off for good. Add an owner to its sources`,
    );
}

function* checkContact(file: ConfigFile, name: string, path: Path): Generator<Issue> {
  const fact = file.facts.get(name);
  if (!fact) return yield { path, message: unknownNameMessage("fact", name, file.facts.keys()) };
  if (fact.type !== "boolean") return yield { path, message: `${name} must be a boolean here, not a ${fact.type}` };

  const buttons = fact.sources.filter((source) => reportsOnlyPresses(file, source));
  if (buttons.length > 0) {
    const advice = "Use a door contact, which also reports that the door is open";
    yield { path, message: `${name} comes from presses of ${formatList(buttons, "and")}. ${advice}` };
  }
}

/** Whether a source is a button that can make its fact true, and never false again. */
function reportsOnlyPresses({ adapters }: ConfigFile, source: string): boolean {
  return [...adapters.values()].some(({ sensors }) => {
    const sensor = sensors.get(source);
    return sensor !== undefined && isButton(sensor) && !sensor.false_when;
  });
}
