// The topics that a device on the plain MQTT driver uses.

import type { Issue } from "../input/issues.ts";
import type { DeviceOn } from "./devices.ts";

type Config = DeviceOn<"mqtt">;

function percentageOf(device: Config) {
  if (device.kind === "cover") return { key: "position", ...device.position };
  return device.kind === "light" ? { key: "brightness", ...device.brightness } : undefined;
}

const distinct = (topics: (string | undefined)[]) => [...new Set(topics.filter((topic) => topic !== undefined))];

/** Lists the topics on which a device takes commands. */
export function commandTopicsOf(device: Config): string[] {
  const ofVerbs = device.kind === "generic" ? [...device.verbs.values()].map(({ topic }) => topic) : [];
  return distinct([device.command_topic, percentageOf(device)?.command_topic, ...ofVerbs]);
}

/** Lists the topics on which a device reports. */
export const stateTopicsOf = (device: Config) => distinct([device.state_topic, percentageOf(device)?.state_topic]);

/** Finds each topic on which Skillguard would hear its own messages as the device's. Paths start at the device. */
export function checkMqttTopics(device: Config): Issue[] {
  const ours = [...commandTopicsOf(device), device.query?.topic];
  return stateTopicsOf(device)
    .filter((topic) => ours.includes(topic))
    .map((topic) => ({
      path: topic === device.state_topic ? ["state_topic"] : [percentageOf(device)?.key ?? "", "state_topic"],
      message: "state_topic must be the device's alone, or our own words would confirm",
    }));
}
