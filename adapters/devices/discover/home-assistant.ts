import type { JsonObject } from "../../../core/base/json.ts";
import { RELAY_DOMAINS } from "../../../core/config/drivers.ts";
import type { Entity } from "../connections/home-assistant.ts";
import type { Discovered } from "./index.ts";

const BOOLEAN_DOMAINS = ["binary_sensor", "person", "device_tracker", "event", "input_button"];

function verbsFor(domain: string, { min_temp, max_temp, temperature }: JsonObject): JsonObject | undefined {
  if (domain === "cover") {
    return {
      open: { service: "cover.open_cover", until: { state: "open" } },
      close: { service: "cover.close_cover", until: { state: "closed" } },
    };
  }
  if (domain !== "climate" || temperature === undefined || min_temp === undefined || max_temp === undefined)
    return undefined;
  const args = { temperature: { type: "number", min: min_temp, max: max_temp } };
  return { set: { service: "climate.set_temperature", args, until: { temperature: "$temperature" } } };
}

function fromEntity({ entity_id, attributes }: Entity): Discovered | undefined {
  const [domain = "", label = ""] = entity_id.split(".");
  const where = { driver: "home_assistant", entity: entity_id };
  const verbs = verbsFor(domain, attributes);

  if (domain === "lock") return { label, settings: { kind: "lock", ...where } };
  if (RELAY_DOMAINS.includes(domain)) return { label, settings: { kind: "relay", ...where } };
  if (verbs) return { label, settings: { kind: "generic", ...where, verbs } };
  if (domain === "binary_sensor" && /door|window|opening/.test(String(attributes.device_class))) {
    return { label: `${label} closed`, settings: { ...where, true_when: "off" }, factType: "boolean" };
  }
  if (BOOLEAN_DOMAINS.includes(domain)) return { label, settings: where, factType: "boolean" };
  if (domain === "alarm_control_panel") return { label, settings: where, factType: "string" };
  if (attributes.device_class === "temperature") return { label, settings: where, factType: "number" };
  return undefined;
}

/** Picks out the entities that Skillguard can use as devices or sensors. */
export function discoverInHomeAssistant(entities: Entity[]): Discovered[] {
  return entities
    .toSorted((a, b) => a.entity_id.localeCompare(b.entity_id))
    .flatMap((entity) => fromEntity(entity) ?? []);
}
