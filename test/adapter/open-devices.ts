import { expect, onTestFinished } from "vitest";
import { openDevice } from "../../adapters/devices/device.ts";
import { startDriver } from "../../adapters/devices/drivers/index.ts";
import { openSharedConnections } from "../../adapters/devices/shared-connections.ts";
import { loadAdapterConfig } from "../../core/config/load.ts";
import { folder } from "../support/files.ts";
import { memoryLog } from "../support/home.ts";

/** Long enough for every message that a model sends at once, for a test that expects no confirmation. */
export const BRIEFLY = { confirm_within: "600ms" };

/** Opens the devices of an adapter's section on their real drivers and connections, with no gateway. Returns them by id. */
export async function openDevices(section, files = {}) {
  const adapter = loadAdapterConfig(JSON.stringify(section), "adapter.json", "house");
  const connections = openSharedConnections(adapter, folder(files), memoryLog(), () => {});
  onTestFinished(connections.stop);

  function open(id, config) {
    const [reports, alerts] = [[], []];
    const device = openDevice(id, config, (onReport) => startDriver(id, config, connections, onReport), {
      onReport: (report) => reports.push(report),
      onUnexpectedMove: (reason) => alerts.push(reason),
    });
    onTestFinished(device.stop);
    const perform = (verb, args = {}) => device.perform({ verb, args });
    return {
      reports,
      alerts,
      perform,
      outcomeOf: async (verb, args = {}) => (await perform(verb, args)).outcome,
      shows: (report) => expect.poll(() => reports.at(-1)).toMatchObject(report),
    };
  }

  const devices = Object.fromEntries([...adapter.devices].map(([id, config]) => [id, open(id, config)]));
  await connections.tried(20_000);
  return devices;
}
