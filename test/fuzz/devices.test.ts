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

/** The section's device `it` on its real driver and link, with no gateway. */
async function drive(section) {
  const adapter = loadAdapterConfig(JSON.stringify(section), "adapter.json", "house");
  const config = adapter.devices.get("it");
  const lostLinks = [];
  const log = {
    debug: ignore,
    info: ignore,
    error: ignore,
    warn: ({ event }, text) => event === "link_down" && lostLinks.push(text),
  };
  const site = openSharedConnections(adapter, folder(FILES), log, ignore);
  let onWrite = ignore;

  function start(tell) {
    const driver = startDriver("it", config, site, tell);
    const watched = (move) => ({ ...move, begin: () => onWrite(move.begin()) });
    return { ...driver, write: (move) => driver.write(watched(move)) };
  }

  const device = openDevice("it", config, start, { report: ignore, surprise: ignore });
  onTestFinished(() => device.stop().then(site.stop));
  await site.tried(20_000);

  return {
    lostLinks,

    /** Gives the command, runs `meanwhile` once the device has been written to, and returns the outcome. */
    async command(meanwhile) {
      const written = new Promise((resolve) => (onWrite = resolve));
      const ending = device.perform({ verb: config.kind === "lock" ? "unlock" : "on", args: {} });
      await Promise.race([written, ending.then(({ reason }) => Promise.reject(new Error(reason)))]);
      await meanwhile();
      return (await ending).outcome;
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
    const { command, reports, lostLinks } = await drive(peer.section);
    const garbage = textsLike(peer.truths.map(([, message]) => message)).filter((text) => !peer.meansIt(text));
    const topic = fc.oneof(fc.constant(peer.truths[0][0]), fc.constantFrom(...peer.topics));
    const leave = () => reports(isGone, peer.leave);
    const comeBack = () => reports(isAtRest, peer.comeBack);

    const property = fc.asyncProperty(fc.array(fc.tuple(topic, garbage), { minLength: 10 }), async (messages) => {
      await leave();
      await comeBack();
      const outcome = await command(async () => {
        for (const message of messages) await peer.say(...message);
        // Once this is heard, all that came before it has been.
        await leave();
      });
      expect(outcome).not.toBe("confirmed");
      await comeBack();
      expect(await command(() => peer.say(...peer.truths[0]))).toBe("confirmed");
    });
    await fc.assert(property, runs(8));
    expect(lostLinks).toEqual([]);
  },
);
