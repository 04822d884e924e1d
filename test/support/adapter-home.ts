import { expect } from "vitest";
import { configWith, UNLOCK } from "./config.ts";
import { idsOf, startHome } from "./home.ts";

/**
 * Starts a home whose adapter has this section, and whose facts list its sensors.
 * `marker` is one more sensor, with a function that makes it report a number. Readings arrive in order, so
 * `settle` knows that all earlier readings have arrived once that number has.
 */
export async function startHomeWithAdapter(section, { facts = {}, marker, files } = {}) {
  const sensors = { ...section.sensors, ...(marker && { marker: { fact: "marker", ...marker.settings } }) };
  const declared = { presence: { type: "boolean" }, ...facts, marker: { type: "number" } };
  for (const [name, fact] of Object.entries(declared)) {
    declared[name] = { ...fact, sources: ["phone", ...Object.keys(sensors).filter((id) => sensors[id].fact === name)] };
  }
  const home = await startHome(configWith({ facts: declared, adapters: { house: { ...section, sensors } } }), {
    files,
  });
  const fact = async (name = "presence") => (await home.call("owner", "state")).facts.find(({ fact }) => fact === name);
  let count = 0;

  const extended = {
    ...home,
    fact,

    async settle() {
      const echo = async () => {
        await marker.report(++count);
        return (await fact("marker")).value;
      };
      // Twice, because a sensor may have had one reading under way and another waiting.
      for (const _ of [1, 2]) {
        const from = count + 1;
        await expect.poll(echo, { interval: 40 }).toBeGreaterThanOrEqual(from);
      }
    },

    /** Lists the checks that would block an unlock from porter, which holds a lease. */
    async obstacles() {
      await extended.settle();
      await home.grant();
      return idsOf(await home.command("porter", UNLOCK, { dryRun: true }));
    },

    outcomeOf: async (action, args = undefined) => (await home.command("owner", action, { args })).outcome,
    reaches: (id, state) => expect.poll(() => home.deviceState(id)).toBe(state),
  };
  return extended;
}

/** A device of another driver replaces the simulated one of the same id. */
export const real = (settings) => ({ log: undefined, ...settings });

export async function startMqttHome(broker, section, options = {}) {
  const peer = await broker.peer();
  const marker = {
    settings: { driver: "mqtt", state_topic: "marker" },
    report: (number) => peer.say("marker", number),
  };
  return { peer, ...(await startHomeWithAdapter({ mqtt: { url: broker.url }, ...section }, { marker, ...options })) };
}
