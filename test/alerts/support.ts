import { loadConfig } from "../../core/config/load.ts";
import { configWith, simulated } from "../support/config.ts";

const HOUSE = configWith({
  groups: { lamps: ["lamp", "spot"] },
  facts: {
    battery: { type: "number", min: 0, max: 100, unit: "%", label: "Battery", sources: ["phone"] },
    at_home: { type: "list", sources: ["phone"] },
  },
  principals: { laptop: { role: "host" } },
  adapters: {
    house: { devices: { spot: simulated("light"), valve: simulated("relay", { max_on: "30m" }) } },
    shed: { devices: { shed_lamp: simulated("relay") } },
  },
});

/** Loads a small house with these changes. Each entry of `alerts` gets a line of its own, from line 2 on. */
export function houseWith(alerts = [], changes = {}) {
  const entries = alerts.map((rule, index) => JSON.stringify({ id: `rule${index}`, ...rule }));
  const rest = JSON.stringify(configWith(changes, HOUSE)).slice(1);
  return loadConfig(`{ "alerts": [\n${entries.join(",\n")}\n], ${rest}`, "skillguard.yaml");
}
