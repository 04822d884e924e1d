import { setTimeout as sleep } from "node:timers/promises";
import type { AdapterConfig } from "../../core/config/schema.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Input } from "../../core/protocol/operations/index.ts";
import type { ConnectionContext } from "./connections/context.ts";
import { type Hub, openHub } from "./connections/home-assistant.ts";
import { type MqttBroker, openBroker } from "./connections/mqtt.ts";
import { type Connection, stayConnected } from "./connections/stay-connected.ts";

const FIRST_TRY_MS = 3000;
const REPEAT_WARNING_AFTER_MS = 60_000;
const MAX_RECENT_WARNINGS = 100;

/** What the drivers of one adapter share. A connection is opened when the first driver asks for it. */
export interface SharedConnections extends ConnectionContext {
  broker(): MqttBroker;
  hub(): Hub;
}

interface OwnedConnections extends SharedConnections {
  /** Says what is wrong with each connection that is down. */
  troubles(): string[];
  /**
   * Resolves when each connection has been tried once, so that the first command does not find its device offline.
   * A peer that hangs holds this up only for `timeoutMs`.
   */
  tried(timeoutMs?: number): Promise<void>;
  stop(): Promise<void>;
}

export function openSharedConnections(
  config: AdapterConfig,
  dir: string,
  log: Log,
  alert: (alert: Input<"adapter.alert">) => void,
): OwnedConnections {
  const connections: Connection[] = [];
  const recentWarnings = new Set<string>();
  const warningsTimer = setInterval(() => recentWarnings.clear(), REPEAT_WARNING_AFTER_MS);
  let broker: MqttBroker | undefined;
  let hub: Hub | undefined;

  const shared: SharedConnections = {
    dir,
    alert,

    warn(text) {
      if (recentWarnings.has(text) || recentWarnings.size >= MAX_RECENT_WARNINGS) return;
      recentWarnings.add(text);
      log.warn({ event: "bad_message" }, text);
    },

    connect(plan) {
      connections.push(stayConnected(plan, log, (reason) => alert({ cause: "connection", reason })));
    },

    broker() {
      if (!config.mqtt) throw new Error("the adapter has no mqtt section");
      broker ??= openBroker(config.mqtt, shared);
      return broker;
    },

    hub() {
      if (!config.home_assistant) throw new Error("the adapter has no home_assistant section");
      hub ??= openHub(config.home_assistant, shared);
      return hub;
    },
  };

  return {
    ...shared,
    troubles: () => connections.flatMap((connection) => connection.trouble() ?? []),

    async tried(timeoutMs = FIRST_TRY_MS) {
      await Promise.race([
        Promise.all(connections.map((connection) => connection.tried)),
        sleep(timeoutMs, undefined, { ref: false }),
      ]);
    },

    async stop() {
      clearInterval(warningsTimer);
      await Promise.all(connections.map((connection) => connection.stop()));
    },
  };
}
