// A device adapter: it reads its devices' inboxes, claims each command, drives the device and says what happened.
// It keeps no storage and needs no synchronised clock, so it can run on any host that reaches the mesh.

import type { Client } from "../../client/index.ts";
import type { AdapterConfig } from "../../core/config/schema.ts";
import { SkillguardError } from "../../core/errors.ts";
import type { Log } from "../../core/ports/log.ts";
import { startClaimLoop } from "./claim-loop.ts";
import { openDevice } from "./device.ts";
import type { Report, Tell } from "./driver.ts";
import { startDriver, startFeed } from "./drivers/index.ts";
import { carryEvidence } from "./evidence.ts";
import { createHeartbeat } from "./heartbeat.ts";
import { limitRelay } from "./relay.ts";
import { createReporter } from "./reporter.ts";
import { openSensor } from "./sensor.ts";
import { openSite } from "./site.ts";

const CATCH_UP_MS = 5000;

interface Adapter {
  /** Starts taking commands. Relays are kept within their limits before this, and whenever the gateway is away. */
  serve(client: Client): Promise<void>;
  /** Resolves if a newer run of this adapter has started, after which this one should stop. */
  superseded: Promise<void>;
  /** What is wrong with each connection that is down. */
  troubles(): string[];
  stop(): Promise<void>;
}

/** Relative paths in the config start at `dir`. */
export function startAdapter(config: AdapterConfig, dir: string, log: Log): Adapter {
  const loops: { stop(): Promise<void> }[] = [];
  let client: Client | undefined;

  function gateway(): Client {
    if (!client) throw new SkillguardError("unavailable", "the adapter has not reached the gateway yet");
    return client;
  }

  const reporter = createReporter(gateway, (text) => site.complain(text));
  const site = openSite(config, dir, log, reporter.alert);

  const devices = [...config.devices].map(([id, settings]) => {
    const device = openDevice(id, settings, (tell: Tell) => startDriver(id, settings, site, tell), {
      report: (report: Report) => reporter.state(id, report),
      surprise: (reason) => reporter.alert({ cause: "unexpected_move", subject: id, reason }),
    });
    return settings.kind === "relay" ? limitRelay(device, settings, reporter.safetyMove) : device;
  });

  const sensors = [...config.sensors].map(([id, settings]) => {
    const evidence = carryEvidence(id, settings, gateway, (refusal) => {
      if (refusal) site.complain(`the gateway refused a reading from ${id}: ${refusal}`);
      sensor.judged(refusal);
    });
    const silent = (reason: string) => reporter.alert({ cause: "sensor_silent", subject: id, reason });
    const sensor = openSensor(id, settings, { ...evidence, silent });
    startFeed(settings, site, sensor);
    return { catchUp: evidence.catchUp, stop: sensor.stop };
  });

  /** Sensors first, so that the gateway knows of an open door before it knows that the lock can be reached. */
  async function catchUp(): Promise<void> {
    await Promise.all(sensors.map((sensor) => sensor.catchUp()));
    reporter.catchUp();
    await reporter.flushed();
  }

  const heartbeat = createHeartbeat(config);
  const repeater = setInterval(() => void (client && heartbeat.beat(client).then(catchUp, () => {})), CATCH_UP_MS);

  return {
    troubles: site.troubles,
    superseded: heartbeat.superseded,

    async serve(connected) {
      await site.tried();
      await heartbeat.beat(connected);
      client = connected;
      await catchUp();
      // A call that was cut short can be made again.
      for (const device of devices.slice(loops.length))
        loops.push(await startClaimLoop(connected, device, reporter, log));
    },

    async stop() {
      clearInterval(repeater);
      await Promise.all([...loops, ...devices].map((part) => part.stop()));
      await site.stop();
      for (const sensor of sensors) sensor.stop();
      await reporter.flushed();
    },
  };
}
