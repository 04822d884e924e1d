// For each driver that parses messages: a device that does nothing by itself, and says whatever a test tells it to.
// `confirmations` are the messages that report a move as done, and `isGenuine` recognises them however they are spelled.
import { fakeHomeAssistant, TOKEN } from "../fakes/home-assistant.ts";
import { jsonServer } from "../fakes/websocket.ts";
import { startBroker } from "../support/mqtt.ts";

export const FILES = { token: TOKEN };

function valueAt(text, ...path) {
  try {
    return path.reduce((node, key) => node?.[key], JSON.parse(text));
  } catch {
    return undefined;
  }
}

/**
 * `availability` is the device's availability topic, with its words for online and offline. `rest` is its state before
 * the command.
 */
const onMqtt =
  ({ device, availability: [availabilityTopic, online, offline], rest, confirmations, otherTopics, isGenuine }) =>
  async () => {
    const broker = await startBroker();
    const { say } = await broker.peer();
    return {
      section: { mqtt: { url: broker.url }, devices: { it: device } },
      confirmations,
      topics: [...confirmations.map(([topic]) => topic), availabilityTopic, ...otherTopics],
      isGenuine: (text) => isGenuine(text) || text === offline || text.includes("offline"),
      say,
      leave: () => say(availabilityTopic, offline),
      comeBack: () => say(availabilityTopic, online).then(() => say(...rest)),
    };
  };

async function homeAssistant() {
  const ha = Object.assign(await fakeHomeAssistant({ "lock.it": "locked" }), { onCall() {} });
  const change = (state) => ({
    type: "event",
    event: { data: { entity_id: "lock.it", new_state: { entity_id: "lock.it", state, attributes: { battery: 9 } } } },
  });
  return {
    section: {
      home_assistant: { url: ha.url, token_file: "token" },
      devices: { it: { kind: "lock", driver: "home_assistant", entity: "lock.it" } },
    },
    confirmations: [["", change("unlocked")]],
    topics: [""],
    // An event with no new state is how Home Assistant says that an entity has been removed.
    isGenuine: (text) =>
      valueAt(text, "event", "data", "entity_id") === "lock.it" &&
      ["unlocked", undefined].includes(valueAt(text, "event", "data", "new_state", "state")),
    say: (_, frame) => ha.broadcast(frame),
    leave: () => ha.broadcast(change("unavailable")),
    comeBack: () => ha.broadcast(change("locked")),
  };
}

async function shelly() {
  const server = await jsonServer("/rpc", (send) => (request) => send({ id: request.id, result: {} }));
  const status = (fields) => ({ method: "NotifyStatus", params: { "switch:0": { id: 0, ...fields } } });
  return {
    section: { devices: { it: { kind: "relay", driver: "shelly", url: server.url } } },
    confirmations: [["", status({ output: true })]],
    topics: [""],
    isGenuine: (text) => valueAt(text, "params", "switch:0", "output") === true,
    say: (_, frame) => server.broadcast(frame),
    leave: () => server.broadcast(status({ output: false, errors: ["overtemp"] })),
    comeBack: () => server.broadcast(status({ output: false })),
  };
}

export const PEERS = {
  zigbee2mqtt: onMqtt({
    device: { kind: "lock", driver: "zigbee2mqtt", name: "it" },
    availability: ["zigbee2mqtt/it/availability", "online", "offline"],
    rest: ["zigbee2mqtt/it", { state: "LOCK", lock_state: "locked" }],
    confirmations: [["zigbee2mqtt/it", { state: "UNLOCK", lock_state: "unlocked", battery: 90 }]],
    otherTopics: ["zigbee2mqtt/bridge/state", "zigbee2mqtt/bridge/devices"],
    isGenuine: (text) => valueAt(text, "lock_state") === "unlocked",
  }),
  nuki: onMqtt({
    device: { kind: "lock", driver: "nuki", id: "AB" },
    availability: ["nuki/AB/connected", "true", "false"],
    rest: ["nuki/AB/state", 1],
    confirmations: [["nuki/AB/state", 3]],
    otherTopics: ["nuki/AB/doorsensorState", "nuki/AB/commandResponse"],
    isGenuine: (text) => text === "3" || text === "6",
  }),
  tasmota: onMqtt({
    device: { kind: "relay", driver: "tasmota", topic: "it" },
    availability: ["tele/it/LWT", "Online", "Offline"],
    rest: ["stat/it/POWER", "OFF"],
    confirmations: [
      ["stat/it/RESULT", { POWER: "ON" }],
      ["stat/it/STATUS11", { StatusSTS: { POWER: "ON", Uptime: 5 } }],
    ],
    otherTopics: ["stat/it/POWER", "tele/it/STATE"],
    isGenuine: (text) => [text, valueAt(text, "POWER"), valueAt(text, "StatusSTS", "POWER")].includes("ON"),
  }),
  mqtt: onMqtt({
    device: {
      kind: "lock",
      driver: "mqtt",
      command_topic: "it/set",
      state_topic: "it",
      property: "bolt.state",
      availability: { topic: "it/there" },
    },
    availability: ["it/there", "online", "offline"],
    rest: ["it", { bolt: { state: "LOCKED" } }],
    confirmations: [["it", { bolt: { state: "UNLOCKED" }, battery: 90 }]],
    otherTopics: [],
    isGenuine: (text) => valueAt(text, "bolt", "state") === "UNLOCKED",
  }),
  home_assistant: homeAssistant,
  shelly,
};
