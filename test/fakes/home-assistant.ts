import { startHomeWithAdapter } from "../support/adapter-home.ts";
import { jsonServer } from "./websocket.ts";

export const TOKEN = "a-long-lived-token";

const EFFECTS = { lock: "locked", unlock: "unlocked", open: "open", turn_on: "on", turn_off: "off" };

/** The part of Home Assistant's WebSocket API that we use. `npm run test:peers` runs the real one. */
export async function fakeHomeAssistant(initial = {}) {
  const states = new Map();
  const ha = {
    phase: "RUNNING",
    temperatureUnit: "°C",
    calls: [],
    configReads: 0,
    /** Since the last good one. At five the address is banned, as with `login_attempts_threshold: 5`. */
    failedLogins: 0,
    onCall: ({ service, target }) => ha.set(target.entity_id, EFFECTS[service]),

    set(entity_id, state, attributes = {}) {
      const old_state = states.get(entity_id) ?? null;
      const new_state = { entity_id, state: `${state}`, attributes, last_changed: new Date().toISOString() };
      if (old_state?.state === state && JSON.stringify(old_state.attributes) === JSON.stringify(attributes)) return;
      states.set(entity_id, new_state);
      announce({ entity_id, old_state, new_state });
    },

    remove(entity_id) {
      announce({ entity_id, old_state: states.get(entity_id), new_state: null });
      states.delete(entity_id);
    },
  };

  const announce = (data) => ha.broadcast({ type: "event", event: { event_type: "state_changed", data } });

  const answers = {
    get_config: () => ++ha.configReads && { state: ha.phase, unit_system: { temperature: ha.temperatureUnit } },
    get_states: () => [...states.values()],
    subscribe_events: () => null,
    call_service: (call) => void ha.onCall(ha.calls[ha.calls.push(call) - 1]),
  };

  function onConnect(send) {
    send({ type: "auth_required" });
    return ({ id, type, ...frame }) => {
      if (type === "auth") {
        ha.failedLogins = frame.access_token === TOKEN ? 0 : ha.failedLogins + 1;
        return send({ type: ha.failedLogins === 0 ? "auth_ok" : "auth_invalid" });
      }
      try {
        send({ id, type: "result", success: true, result: answers[type](frame) });
      } catch (error) {
        send({ id, type: "result", success: false, error: { ...error, message: error.message } });
      }
    };
  }

  const server = await jsonServer("/api/websocket", onConnect, () => (ha.failedLogins >= 5 ? 403 : undefined));
  Object.assign(ha, server);
  for (const [id, state] of Object.entries(initial)) ha.set(id, ...[state].flat());
  return ha;
}

export const entity = (id, more = {}) => ({ driver: "home_assistant", entity: id, ...more });

export function startHubHome(ha, section, { token = TOKEN, ...options } = {}) {
  const marker = { settings: entity("sensor.marker"), report: (number) => ha.set("sensor.marker", number) };
  const home_assistant = { url: ha.url, token_file: "token" };
  return startHomeWithAdapter({ home_assistant, ...section }, { marker, files: { token: `${token}\n` }, ...options });
}
