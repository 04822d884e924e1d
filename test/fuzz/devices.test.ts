import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openDevice } from "../../adapters/devices/device.ts";
import { startDriver } from "../../adapters/devices/drivers/index.ts";
import { openSharedConnections } from "../../adapters/devices/shared-connections.ts";
import { loadAdapterConfig } from "../../core/config/load.ts";
import { folder } from "../support/files.ts";
import { textsLike } from "./mutants.ts";
import { FILES, PEERS } from "./peers.ts";
import { runs, TIME_LIMIT } from "./runs.ts";

const ignore = () => {};

/** Opens the section's device `it` on its real driver and connection, with no gateway. */
async function drive(section) {
  const adapter = loadAdapterConfig(JSON.stringify(section), "adapter.json", "house");
  const config = adapter.devices.get("it");
  const lostConnections = [];
  const log = {
    debug: ignore,
    info: ignore,
    error: ignore,
    warn: ({ event }, text) => event === "link_down" && lostConnections.push(text),
  };
  const connections = openSharedConnections(adapter, folder(FILES), log, ignore);
  let onWrite = ignore;

  function start(onReport) {
    const driver = startDriver("it", config, connections, onReport);
    const watched = (move) => ({ ...move, begin: () => onWrite(move.begin()) });
    return { ...driver, write: (move) => driver.write(watched(move)) };
  }

  const device = openDevice("it", config, start, { onReport: ignore, onUnexpectedMove: ignore });
  onTestFinished(() => device.stop().then(connections.stop));
  await connections.tried(20_000);

  return {
    lostConnections,

    /** Gives the command, runs `meanwhile` once the device has been written to, and returns the outcome. */
    async command(meanwhile) {
      const written = new Promise((resolve) => (onWrite = resolve));
      const result = device.perform({ verb: config.kind === "lock" ? "unlock" : "on", args: {} });
      await Promise.race([written, result.then(({ reason }) => Promise.reject(new Error(reason)))]);
      await meanwhile();
      return (await result).outcome;
    },

    /** Runs `cause`, and waits for the report that it leads to. */
    reports: (isAwaited, cause) =>
      new Promise((resolve) => {
        const unwatch = device.watch((report) => isAwaited(report) && resolve(unwatch()));
        cause();
      }),
  };
}

const isGone = ({ state, trouble }) => state === "offline" || trouble === "overtemp";
const isAtRest = ({ state }) => state === "locked" || state === "off";

test.for(Object.keys(PEERS))(
  "garbage never confirms a command to %s, nor stops its driver",
  TIME_LIMIT,
  async (name) => {
    const peer = await PEERS[name]();
    const { command, reports, lostConnections } = await drive(peer.section);
    const garbage = textsLike(peer.confirmations.map(([, message]) => message)).filter((text) => !peer.isGenuine(text));
    const topic = fc.oneof(fc.constant(peer.confirmations[0][0]), fc.constantFrom(...peer.topics));
    const leave = () => reports(isGone, peer.leave);
    const comeBack = () => reports(isAtRest, peer.comeBack);

    const property = fc.asyncProperty(fc.array(fc.tuple(topic, garbage), { minLength: 10 }), async (messages) => {
      await leave();
      await comeBack();
      const outcome = await command(async () => {
        for (const message of messages) await peer.say(...message);
        // Messages arrive in order, so once this one is heard, all the garbage has been heard too.
        await leave();
      });
      expect(outcome).not.toBe("confirmed");
      await comeBack();
      expect(await command(() => peer.say(...peer.confirmations[0]))).toBe("confirmed");
    });
    await fc.assert(property, runs(8));
    expect(lostConnections).toEqual([]);
  },
);
