// A device adapter: it reads its devices' inboxes, claims each command, drives the device and reports the outcome.
// It keeps no storage and needs no synchronised clock, so it can run on any machine that reaches the broker.

import type { Client } from "../../client/index.ts";
import { SkillguardError } from "../../core/base/errors.ts";
import { watchForStalls } from "../../core/base/stalls.ts";
import type { AdapterConfig } from "../../core/config/schema.ts";
import { safetyMoveOf } from "../../core/devices/kinds/index.ts";
import type { Log } from "../../core/ports/log.ts";
import { type ClaimLoop, startClaimLoop } from "./claim-loop.ts";
import { type Device, openDevice } from "./device.ts";
import { startDriver, startFeed } from "./drivers/index.ts";
import { createHeartbeat } from "./heartbeat.ts";
import { limitRelay } from "./relay.ts";
import { createReporter } from "./reporter.ts";
import { openSensor } from "./sensor.ts";
import { backdated, createSensorReporter, type SensorReading } from "./sensor-reporter.ts";
import { openSharedConnections } from "./shared-connections.ts";

const CATCH_UP_MS = 5000;
/** How often to ask for safety moves while one that the gateway times, such as a relock, may fall due. */
const SAFETY_POLL_MS = 1000;

interface Adapter {
  /**
   * Starts taking commands. Relays are kept within their time limits even before this, and while the gateway is away.
   */
  serve(client: Client): Promise<void>;
  /** Resolves if a newer run of this adapter has started. This run should then stop. */
  superseded: Promise<void>;
  /** Says what is wrong with each connection that is down. */
  troubles(): string[];
  stop(): Promise<void>;
}

/** Opens the adapter's devices and sensors. Relative paths in the config start at `dir`. */
export function startAdapter(config: AdapterConfig, dir: string, log: Log): Adapter {
  const loops = new Map<string, ClaimLoop>();
  let client: Client | undefined;

  function gateway(): Client {
    if (!client) throw new SkillguardError("unavailable", "the adapter has not reached the gateway yet");
    return client;
  }

  const reporter = createReporter(gateway, (text) => connections.warn(text));
  const connections = openSharedConnections(config, dir, log, reporter.alert);

  const devices = [...config.devices].map(([id, deviceConfig]) => {
    const device = openDevice(id, deviceConfig, (onReport) => startDriver(id, deviceConfig, connections, onReport), {
      onReport: (report) => reporter.state(id, report),
      onUnexpectedMove: (reason) => reporter.alert({ cause: "unexpected_move", subject: id, reason }),
    });
    const move = safetyMoveOf(deviceConfig);
    if (move?.timedBy !== "adapter") return device;
    // The adapter itself holds a GPIO line, so the line cannot stay on while the adapter is stopped.
    const restsOff = move.restsOff || deviceConfig.driver === "gpio";
    return limitRelay(device, { ...move, restsOff }, reporter.safetyMove);
  });

  const stalls = watchForStalls();
  const sensors = [...config.sensors].map(([id, sensorConfig]) => {
    const sensorReporter = createSensorReporter(id, sensorConfig, gateway, (refusal) => {
      if (refusal) connections.warn(`the gateway refused a reading from ${id}: ${refusal}`);
      sensor.onGatewayAnswer(refusal);
    });
    const silent = (reason: string) => reporter.alert({ cause: "sensor_silent", subject: id, reason });
    const observe = (observation: SensorReading) =>
      sensorReporter.observe(backdated(observation, stalls.longestWait()));
    const sensor = openSensor(id, sensorConfig, { ...sensorReporter, observe, silent });
    startFeed(sensorConfig, connections, sensor);
    return { catchUp: sensorReporter.catchUp, stop: sensor.stop };
  });

  /**
   * Sends the gateway whatever it may have missed. Sensors go first, so that the gateway knows of an open door before
   * it knows that the lock can be reached.
   */
  async function catchUp(): Promise<void> {
    await Promise.all(sensors.map((sensor) => sensor.catchUp()));
    reporter.catchUp();
    await reporter.flushed();
  }

  const heartbeat = createHeartbeat(config);

  async function beat(): Promise<void> {
    for (const { device, ...task } of await heartbeat.beat(gateway())) loops.get(device)?.takeSafetyMove(task);
  }

  const mayNeedSafetyMove = ({ id, state }: Device) => {
    const deviceConfig = config.devices.get(id);
    const move = deviceConfig && safetyMoveOf(deviceConfig);
    return move?.timedBy === "gateway" && move.delay !== undefined && state() !== move.state;
  };

  // A heartbeat that fails needs no handling, because another follows.
  const timers = [
    setInterval(() => void beat().then(catchUp, () => {}), CATCH_UP_MS),
    setInterval(() => void (devices.some(mayNeedSafetyMove) && beat().catch(() => {})), SAFETY_POLL_MS),
  ];

  return {
    troubles: connections.troubles,
    superseded: heartbeat.superseded,

    async serve(connected) {
      await connections.tried();
      await heartbeat.beat(connected);
      client = connected;
      await catchUp();
      // `serve` can be called again after it has failed, so some loops may be running already.
      for (const device of devices)
        if (!loops.has(device.id)) loops.set(device.id, await startClaimLoop(connected, device, reporter, log));
    },

    async stop() {
      timers.forEach(clearInterval);
      stalls.stop();
      await Promise.all([...loops.values(), ...devices].map((part) => part.stop()));
      await connections.stop();
      for (const sensor of sensors) sensor.stop();
      await reporter.flushed();
    },
  };
}
