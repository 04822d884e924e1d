// A house on a real MQTT broker, with a device for each kind of safety move. The tests play the hardware and the hands.
import { expect } from "vitest";
import { zigbeeLock } from "../fakes/mqtt-devices.ts";
import { real } from "./adapter-home.ts";
import { configWith } from "./config.ts";
import { idsOf, startHome } from "./home.ts";
import { startBroker } from "./mqtt.ts";

const ACTIONS = {
  front_door: ["lock", "unlock"],
  water: ["on", "off", "pulse"],
  button: ["on", "off", "pulse"],
  garage: ["open", "close"],
};

const relay = (id) => ({ kind: "relay", driver: "mqtt", command_topic: `${id}/set`, state_topic: id });
const sensor = (id, fact) => ({ fact, driver: "mqtt", state_topic: id, availability: { topic: `${id}/status` } });
const boolean = (...sources) => ({ type: "boolean", sources });

const configOn = (broker) => ({
  facts: {
    leak: boolean("kitchen", "bathroom", "owner"),
    shut: boolean("door_contact"),
    garage_shut: boolean("garage_contact"),
  },
  adapters: {
    house: {
      mqtt: { url: broker.url },
      devices: {
        front_door: real({ driver: "zigbee2mqtt", name: "door", door_closed: "shut" }),
        water: { ...relay("water"), off_when: { fact: "leak", value: true } },
        button: { ...relay("button"), pulse_for: "100ms", query: { topic: "button/get" } },
        garage: { kind: "cover", driver: "opener", relay: "button", closed: "garage_shut", confirm_within: "20s" },
      },
      sensors: {
        kitchen: sensor("kitchen", "leak"),
        bathroom: sensor("bathroom", "leak"),
        door_contact: sensor("door_contact", "shut"),
        garage_contact: sensor("garage_contact", "garage_shut"),
      },
    },
  },
});

/** A relay that obeys unless it `isStuck`. `writes` lists the commands that it has had. */
async function mqttRelay(peer, id) {
  const device = { state: "OFF", writes: [], isStuck: false };
  device.set = (state) => {
    device.state = state;
    return peer.say(id, state, true);
  };
  peer.on(`${id}/set`, (state) => device.writes.push(state) && !device.isStuck && device.set(state));
  peer.on(`${id}/get`, () => device.set(device.state));
  await device.set("OFF");
  return device;
}

/** Every agent may send every action, so that only a device's own config can refuse one. */
export async function startSafetyHome(changes = {}) {
  const broker = await startBroker();
  const peer = await broker.peer();
  const [water, button, lock] = await Promise.all([
    mqttRelay(peer, "water"),
    mqttRelay(peer, "button"),
    zigbeeLock(broker, "door"),
  ]);
  const home = await startHome(configWith(changes, configOn(broker)), { skills: [] });
  const always = [{ field: "state.deny_mode", op: "eq", value: "none" }];
  const policies = Object.entries(ACTIONS).flatMap(([id, verbs]) =>
    verbs.map((verb) => ({ action: `${verb}(${id})`, guards: always, owner_override: true })),
  );
  await home.install({ policies });
  const fact = async (name) => (await home.call("owner", "state")).facts.find(({ fact }) => fact === name);

  return {
    ...home,
    broker,
    peer,
    water,
    button,
    lock,
    policies,
    fact,
    lockWrites: () => peer.heard(/door\/set$/).map((message) => JSON.parse(message.split(" ")[1]).state),
    turnByHand: (lock_state) => lock.publish({ lock_state }),
    reaches: (id, state) => expect.poll(() => home.deviceState(id)).toBe(state),
    tryOut: (action, id = "porter") => home.command(id, action, { dryRun: true }),
    obstacles: async (action, id = "porter") => idsOf(await home.command(id, action, { dryRun: true })),
    outcomeOf: async (action, id = "porter") => (await home.command(id, action)).outcome,

    /** Has a sensor report, and waits until the gateway has the reading. */
    async senses(source, name, value, retain = false) {
      await peer.say(source, value, retain);
      await expect.poll(() => fact(name)).toMatchObject({ source, value });
    },

    async ownMoves(cause) {
      const rows = await home.audit({ kind: "safety_move" });
      return rows.filter((row) => row.cause === cause).map(({ action, outcome }) => `${action} ${outcome}`);
    },

    orderedMoves: async () =>
      (await home.audit({ kind: "claim" })).filter((row) => row.safety).map(({ safety }) => safety),
  };
}
