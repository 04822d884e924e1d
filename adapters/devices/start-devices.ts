import type { DeviceConfig } from "../../core/config/devices.ts";
import { openersAmong } from "../../core/config/opener.ts";
import { safetyMoveOf } from "../../core/devices/kinds/index.ts";
import { offWhenOf, relocksAfterHand } from "../../core/devices/safety-moves.ts";
import { type Device, openDevice } from "./device.ts";
import type { Driver, OnReport } from "./driver.ts";
import { startDriver } from "./drivers/index.ts";
import { contactOf, startOpener } from "./drivers/opener.ts";
import type { GatewayLink } from "./heartbeat.ts";
import { watchOffWhen } from "./off-when.ts";
import type { OwnSensor } from "./own-sensor.ts";
import { limitRelay } from "./relay.ts";
import { backUpRelock } from "./relock.ts";
import type { Reporter } from "./reporter.ts";
import type { SharedConnections } from "./shared-connections.ts";

interface Deps {
  connections: SharedConnections;
  reporter: Reporter;
  link: GatewayLink;
  sensors: OwnSensor[];
}

/** Starts each of an adapter's devices, with the safety moves that its config asks for. */
export function startDevices(configs: ReadonlyMap<string, DeviceConfig>, deps: Deps): Device[] {
  const { connections, reporter, link, sensors } = deps;
  const openers = openersAmong(configs);
  const sensorsOf = (fact: string | undefined) => sensors.filter((sensor) => sensor.fact === fact);

  function open(id: string, config: DeviceConfig, start: (onReport: OnReport) => Driver): Device {
    return openDevice(id, config, start, {
      onReport: (report) => reporter.state(id, report),
      onUnexpectedMove: (reason) => reporter.alert({ cause: "unexpected_move", subject: id, reason }),
    });
  }

  function withSafetyMoves(device: Device, config: DeviceConfig): Device {
    const move = safetyMoveOf(config);
    if (move?.timedBy === "adapter") {
      // The adapter itself holds a GPIO line, so the line cannot stay on while the adapter is stopped.
      // An opener's relay that a crash has left on holds the button down.
      const restsOff =
        move.restsOff || config.driver === "gpio" || openers.some(([, { relay }]) => relay === device.id);
      const condition = offWhenOf(config);
      const offWhen = condition && watchOffWhen(device.id, condition, sensorsOf(condition.fact), link);
      // On a full disk, the gateway's order to switch off may come only with the answer to a heartbeat.
      if (condition) link.pollWhile(() => device.state() !== "off");
      return limitRelay(device, { ...move, restsOff }, reporter.safetyMove, offWhen);
    }
    if (move?.delay === undefined) return device;
    const relock = { ...move, delay: move.delay, afterHand: relocksAfterHand(config) };
    return backUpRelock(device, relock, { link, reporter, contacts: sensorsOf(move.waitsForDoor?.fact) });
  }

  const devices = new Map<string, Device>();
  for (const [id, config] of configs) {
    if (config.driver === "opener") continue;
    const device = open(id, config, (onReport) => startDriver(id, config, connections, onReport));
    devices.set(id, withSafetyMoves(device, config));
  }
  // An opener works through another device, so the openers come last.
  for (const [id, config] of openers) {
    const relay = devices.get(config.relay);
    if (!relay) throw new Error(`the adapter has no relay ${config.relay}`);
    const contact = contactOf(id, sensorsOf(config.closed), link);
    devices.set(
      id,
      startOpener(relay, contact, (start) => open(id, config, start)),
    );
  }
  return [...devices.values()];
}
