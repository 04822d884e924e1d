// One connection to Home Assistant, through which the gateway reaches its app on the owners' phones.
import { readConfiguredSecret } from "../../adapters/devices/connections/context.ts";
import { logIn, snapshot } from "../../adapters/devices/connections/home-assistant.ts";
import type { JsonSocket } from "../../adapters/devices/connections/json-socket.ts";
import { createLogin } from "../../adapters/devices/connections/login.ts";
import { type Attempt, stayConnected } from "../../adapters/devices/connections/stay-connected.ts";
import { messageOf } from "../../core/base/errors.ts";
import { type JsonObject, readPath } from "../../core/base/json.ts";
import type { HomeAssistantConfig } from "../../core/config/connections.ts";
import type { AppTarget } from "../../core/config/notify.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Tap } from "../../core/ports/notifier.ts";
import { appMessage, parseAction } from "./app-message.ts";
import { type Delivery, NotDelivered } from "./delivery.ts";
import { canBelongTo, usersOf } from "./phone-users.ts";

const TAP_EVENT = "mobile_app_notification_action";
const CHECK_CONNECTION = "Check Home Assistant's url and token, and that it is running";

export interface AppConnection {
  /** Makes one attempt. Throws `NotDelivered` if it fails. */
  send(target: AppTarget, delivery: Delivery): Promise<void>;
  /** Says how this phone's buttons fall short, if they do. Call it after a `send` that succeeded. */
  shortcoming(target: AppTarget): Promise<{ detail: string; fix: string } | undefined>;
  stop(): Promise<void>;
}

interface Deps {
  /** Where relative paths in the config start. */
  dir: string;
  log: Log;
  /** The targets that use this connection now. */
  targets(): AppTarget[];
  onTap(tap: Tap): void;
}

/** Connects, and stays connected, so that a late tap is heard too. */
export function connectToApps(config: HomeAssistantConfig, { dir, log, targets, onTap }: Deps): AppConnection {
  const warn = (text: string) => log.warn({ event: "notify_failed" }, text);
  const login = createLogin(() => readConfiguredSecret(dir, "token", config.token_file, config.token_env), Infinity);
  let current: { socket: JsonSocket; hearsTaps: boolean } | undefined;

  async function hear(frame: JsonObject): Promise<void> {
    const button = parseAction(readPath(frame, ["event", "data", "action"]));
    if (!button || !current) return;
    const user = readPath(frame, ["event", "context", "user_id"]);
    const entities = await snapshot(current.socket);
    onTap({ ...button, from: targets().filter((target) => canBelongTo(user, target, entities)) });
  }

  async function open(attempt: Attempt): Promise<void> {
    const socket = await logIn(attempt, config, { dir, warn }, login, {
      onEvent: (frame) => void hear(frame).catch((error) => warn(`a tap in the app was lost: ${messageOf(error)}`)),
      onMalformed() {},
    });
    // Home Assistant lets only administrators subscribe to this event.
    const { success } = await socket.request({ type: "subscribe_events", event_type: TAP_EVENT });
    current = { socket, hearsTaps: success === true };
  }

  const onDown = () => {
    current = undefined;
  };
  const connection = stayConnected({ peer: `Home Assistant at ${config.url}`, open, onDown }, log, () => {});

  return {
    stop: connection.stop,

    async send({ home_assistant: service }, delivery) {
      await connection.tried;
      if (!current) throw new NotDelivered(connection.trouble() ?? "it is not connected", CHECK_CONNECTION, true);
      const service_data = appMessage(delivery, current.hearsTaps);
      const { success, error } = await current.socket
        .request({ type: "call_service", domain: "notify", service, service_data })
        .catch((cause) => {
          throw new NotDelivered(`Home Assistant did not answer: ${messageOf(cause)}`, CHECK_CONNECTION, true);
        });
      if (success === true) return;
      // The error's own message can quote the data, and with it the token. A missing action appears once Home Assistant has started.
      const code = readPath(error, ["code"]);
      const fix =
        code === "not_found"
          ? "Look for the phone's name under notify.mobile_app_ in Home Assistant's list of actions"
          : "Open the app on that phone, and read Home Assistant's log";
      throw new NotDelivered(`Home Assistant answered ${code} for notify.${service}`, fix, true);
    },

    async shortcoming(target) {
      if (!current || target.owner === undefined) return undefined;
      if (!current.hearsTaps)
        return {
          detail: "its buttons will open a page, because the token is not an administrator's",
          fix: "To answer with one tap, give this target a token_file with an administrator's token",
        };
      if (usersOf(target, await snapshot(current.socket)).length > 0) return undefined;
      return {
        detail: "no person in Home Assistant has this phone, so its user is not known",
        fix: "In Home Assistant, add the phone to its user's person, under Settings, People",
      };
    },
  };
}
