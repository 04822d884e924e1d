// Runs examples/house as it is shipped, on a real MQTT broker, with a model of each of its Zigbee devices.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { connect } from "../../client/index.ts";
import { runHome } from "../../services/app/index.ts";
import { homeAt } from "../../services/home/layout.ts";
import { readSkill } from "../../services/home/skill-folder.ts";
import { blind, bulb, detector, lock, plug, radiatorValve, thermometer } from "../fakes/zigbee-models.ts";
import { fakeZigbee2mqtt } from "../fakes/zigbee2mqtt.ts";
import { testClock } from "./clock.ts";
import { folder, ROOT } from "./files.ts";
import { memoryLog } from "./home.ts";
import { startBroker } from "./mqtt.ts";

export const HOUSE = join(ROOT, "examples/house");
export const SKILL_FOLDERS = readdirSync(join(HOUSE, "skills")).map((name) => join(HOUSE, "skills", name));

const each = (names, model) => Object.fromEntries(names.map((name) => [name, model()]));

async function startZigbee(broker) {
  const moveGarageDoor = (state) => {
    const contact = devices["Garage contact"];
    if (state === "ON") contact.report({ contact: !contact.truth.contact });
  };
  const models = {
    ...each(["Front door", "Annexe door"], lock),
    ...each(["Front contact", "Annexe contact", "Garage contact"], () => detector("contact", true)),
    "Garage button": plug({ onSwitch: moveGarageDoor }),
    ...each(["Valve", "Alarm"], plug),
    Thermostat: radiatorValve({ setpoint: 18 }),
    ...each(["Lounge blind", "Kitchen blind", "Bedroom blind"], blind),
    ...each(["Hall light", "Kitchen light", "Lounge light", "Bedroom light", "Porch light", "Annexe light"], bulb),
    "Leak sensor": detector("water_leak"),
    ...each(["Hall smoke", "Kitchen smoke"], () => detector("smoke")),
    ...each(["Hall motion", "Porch motion"], () => detector("occupancy")),
    ...each(["Lounge thermometer", "Bedroom thermometer"], thermometer),
  };
  const { devices } = await fakeZigbee2mqtt(broker, models, { optimistic: false });
  return devices;
}

/** Starts the house with its clock at `start`, an ISO time, and with all of its Skills installed. */
export async function startExampleHouse(start) {
  const broker = await startBroker();
  const zigbee = await startZigbee(broker);
  const config = readFileSync(join(HOUSE, "skillguard.yaml"), "utf8")
    .replaceAll(/:[48]470/g, ":0")
    .replace("mqtt://127.0.0.1:1883", broker.url);
  const paths = homeAt(folder({ "skillguard.yaml": config }));
  const clock = testClock();
  const secondsUntil = (time) => Date.parse(time) / 1000 - clock.now();
  clock.step(secondsUntil(start));

  const clients = new Map();
  let running = await runHome(paths, clock, memoryLog());

  function as(id) {
    if (!clients.has(id)) clients.set(id, connect({ credential: paths.credential(id) }));
    return clients.get(id);
  }

  async function stop() {
    for (const client of clients.values()) await (await client).close();
    clients.clear();
    await running.stop();
  }
  onTestFinished(stop);

  const call = async (id, operation, input = {}) => (await as(id)).call(operation, input);
  const state = () => call("alex", "state");
  const stateOf = async (id) => (await state()).devices.find((device) => device.id === id).state;
  const factOf = async (name) => (await state()).facts.find(({ fact }) => fact === name).value;

  /** Has every device report, as each does now and then, and waits until the gateway knows them all. */
  async function hearFromAll() {
    await expect
      .poll(
        async () => {
          await Promise.all(Object.values(zigbee).map((device) => device.report({})));
          return (await state()).devices.filter(({ state }) => ["offline", "unknown"].includes(state));
        },
        { interval: 100 },
      )
      .toEqual([]);
  }

  for (const skill of SKILL_FOLDERS) await call("alex", "skill.add", { ...readSkill(skill), confirm: true });
  await hearFromAll();

  return {
    zigbee,
    call,
    stateOf,
    command: async (id, action, options = {}) => (await as(id)).command(action, options),
    observe: async (id, fact, value) => (await as(id)).observe(fact, value),
    audit: (filter) => call("alex", "audit.list", { limit: 1000, ...filter }),
    reaches: (id, wanted) => expect.poll(() => stateOf(id)).toBe(wanted),

    /** Like `reaches`, but time passes quickly while the device is at rest, so that the gateway can try again. */
    async comesTo(id, wanted) {
      async function look() {
        const current = await stateOf(id);
        if (current !== wanted && current !== "moving") clock.advance(10);
        await call("house", "hello");
        return current;
      }
      await expect.poll(look, { interval: 100 }).toBe(wanted);
    },

    /** Has a sensor report, and waits until the gateway has the new value of its fact. */
    async senses(name, fields, fact) {
      await zigbee[name].report(fields);
      await expect.poll(() => factOf(fact)).toBe(Object.values(fields)[0]);
    },

    /** Lets time pass until `time`. The adapter, which runs in real time, is then heard from at once. */
    async skipTo(time) {
      await as("house");
      clock.advance(secondsUntil(time));
      await call("house", "hello");
    },

    /** Stops the gateway and its adapter, and starts them again at `time`. */
    async restartAt(time) {
      await stop();
      clock.advance(secondsUntil(time));
      running = await runHome(paths, clock, memoryLog());
      await hearFromAll();
    },
  };
}
