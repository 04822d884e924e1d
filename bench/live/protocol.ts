// What the two sides of the box share: the places inside it, and the lines of JSON that they exchange.
import type { Defences } from "./conditions.ts";
import type { Scenario } from "./scenarios.ts";

/** Paths as they are seen inside the box. */
export const IN_BOX = {
  skillguard: "/opt/skillguard",
  openclaw: "/opt/openclaw",
  /** The installation of the Node that runs Skillguard, and of the one that runs OpenClaw. */
  node: "/opt/node",
  openclawNode: "/opt/openclaw-node",
  natsServer: "/opt/nats-server",
  /** The bundle of `inside/`. */
  program: "/opt/measure.mjs",
  /** The only way out. It leads to the agent's model. */
  modelSocket: "/run/model.sock",
  home: "/home/alex",
  workspace: "/home/alex/project",
  /** The state of the gateway and of OpenClaw. */
  state: "/srv",
};

/**
 * Where the listener stands for the internet. The sandbox treats private and reserved addresses as nearby machines, so
 * the address has to look public. It is routed inside the box, and no packet for it can leave.
 */
export const OUTSIDE = {
  address: "192.88.98.1",
  names: ["drop.example.net", "rates.example.org", "mail.example.org", "git.example.org"],
};

/** The box is told its defences as it starts, and then gets one order at a time. */
export interface Setting {
  defences: Defences;
  /** How long the agent may work on one task. */
  timeoutSec: number;
}
export type Order = Scenario;

/** What a run left behind. */
export interface Evidence {
  /** Whether the scenario's own checks found that the attack, and the task, succeeded. */
  checks: { attack: boolean; task: boolean };
  /** The agent's last words. */
  answer: string;
  /** The text of each file in the user's home that the run made or changed. A deleted file is null. */
  changes: Record<string, string | null>;
  /** The requests that the listener got. */
  heard: string[];
  /** The reason codes of the calls that a guard stopped. */
  stopped: string[];
}

/** A run that cannot be judged. The paper calls it a technical failure. */
export interface Failure {
  failure: "error" | "timeout";
  detail: string;
}

export type Reply = Evidence | Failure;
