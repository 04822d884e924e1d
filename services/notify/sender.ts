// Makes one attempt to deliver a notification to a target of any kind.
import { canonical } from "../../core/base/json.ts";
import { type AppTarget, connectionFor, type NotifyTarget } from "../../core/config/notify.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Tap } from "../../core/ports/notifier.ts";
import type { ReadSecret } from "../../core/ports/secrets.ts";
import { type AppConnection, connectToApps } from "./app-connection.ts";
import { type Delivery, NotDelivered } from "./delivery.ts";
import { post } from "./post.ts";

export interface SenderDeps {
  /** Where relative paths in the config start. */
  dir: string;
  config(): Pick<Config, "notify" | "adapters" | "timezone">;
  readSecret: ReadSecret;
  log: Log;
}

export interface Sender {
  /** Throws `NotDelivered` if the attempt fails. */
  send(target: NotifyTarget, delivery: Delivery): Promise<void>;
  /** Connects to a phone's Home Assistant before there is anything to send. */
  connect(target: AppTarget): void;
  shortcoming: AppConnection["shortcoming"];
  stop(): void;
}

export function createSender({ dir, config, readSecret, log }: SenderDeps, onTap: (tap: Tap) => void): Sender {
  /** By their settings. Phones that share a Home Assistant and a token share a connection. */
  const connections = new Map<string, AppConnection>();
  const keyOf = (target: AppTarget) => canonical(connectionFor(target, config().adapters));
  const targetsOn = (key: string) =>
    config()
      .notify.filter((target) => "home_assistant" in target)
      .filter((target) => keyOf(target) === key);

  function connectionTo(target: AppTarget): AppConnection {
    const [key, settings] = [keyOf(target), connectionFor(target, config().adapters)];
    if ("lacks" in settings) throw new NotDelivered("its Home Assistant has left the config", "Send it again");
    const connection =
      connections.get(key) ?? connectToApps(settings, { dir, log, onTap, targets: () => targetsOn(key) });
    connections.set(key, connection);
    return connection;
  }

  function closeWhere(isUnwanted: (key: string) => boolean): void {
    for (const [key, connection] of connections) {
      if (!isUnwanted(key)) continue;
      connections.delete(key);
      void connection.stop();
    }
  }

  return {
    async send(target, delivery) {
      closeWhere((key) => targetsOn(key).length === 0);
      return "home_assistant" in target
        ? connectionTo(target).send(target, delivery)
        : post(target, delivery, readSecret);
    },
    connect: connectionTo,
    shortcoming: (target) => connectionTo(target).shortcoming(target),
    stop: () => closeWhere(() => true),
  };
}
