import { setTimeout as sleep } from "node:timers/promises";
import type { AdapterConfig } from "../../core/config/schema.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Input } from "../../core/protocol/operations/index.ts";
import type { ConnectionContext } from "./connections/context.ts";
import { type Hub, openHub } from "./connections/home-assistant.ts";
import { type Broker, openBroker } from "./connections/mqtt.ts";
import { type Connection, stayConnected } from "./connections/stay-connected.ts";

const FIRST_TRY_MS = 3000;
const COMPLAIN_EVERY_MS = 60_000;
const MAX_COMPLAINTS = 100;

/** What the drivers of one adapter share. A connection is opened when the first of them asks for it. */
export interface SharedConnections extends ConnectionContext {
  broker(): Broker;
  hub(): Hub;
}

export function openSharedConnections(
  config: AdapterConfig,
  dir: string,
  log: Log,
  alert: (alert: Input<"adapter.alert">) => void,
) {
  const links: Connection[] = [];
  const complaints = new Set<string>();
  const forgetter = setInterval(() => complaints.clear(), COMPLAIN_EVERY_MS);
  let broker: Broker | undefined;
  let hub: Hub | undefined;

  const site: SharedConnections = {
    dir,
    alert,

    complain(text) {
      if (complaints.has(text) || complaints.size >= MAX_COMPLAINTS) return;
      complaints.add(text);
      log.warn({ event: "bad_message" }, text);
    },

    connect(plan) {
      links.push(stayConnected(plan, log, (reason) => alert({ cause: "connection", reason })));
    },

    broker() {
      if (!config.mqtt) throw new Error("the adapter has no mqtt section");
      broker ??= openBroker(config.mqtt, site);
      return broker;
    },

    hub() {
      if (!config.home_assistant) throw new Error("the adapter has no home_assistant section");
      hub ??= openHub(config.home_assistant, site);
      return hub;
    },
  };

  return {
    ...site,
    troubles: () => links.flatMap((link) => link.trouble() ?? []),

    /** So that the first command does not find its device offline. A peer that hangs holds nothing up for long. */
    async tried(patienceMs = FIRST_TRY_MS): Promise<void> {
      await Promise.race([Promise.all(links.map((link) => link.tried)), sleep(patienceMs, undefined, { ref: false })]);
    },

    async stop(): Promise<void> {
      clearInterval(forgetter);
      await Promise.all(links.map((link) => link.stop()));
    },
  };
}
