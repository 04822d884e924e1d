// One driver for each make or protocol. A driver translates moves into writes and messages into reports, and says
// which reports are live. Outcomes, time limits and freshness are decided outside, in the same way for all.
import type { DeviceConfig } from "../../../core/config/devices.ts";
import type { SensorConfig } from "../../../core/config/sensors.ts";
import type { Driver, OnReport } from "../driver.ts";
import type { Feed } from "../sensor.ts";
import type { SharedConnections } from "../shared-connections.ts";
import { gpioRelay } from "./gpio.ts";
import { homeAssistantDevice, homeAssistantSensor } from "./home-assistant.ts";
import { mqttDevice, mqttSensor } from "./mqtt.ts";
import { nukiDoor, nukiLock } from "./nuki.ts";
import { shellyRelay } from "./shelly.ts";
import { simulatedDevice } from "./simulated.ts";
import { tasmotaRelay } from "./tasmota.ts";
import { zigbeeDevice, zigbeeSensor } from "./zigbee2mqtt.ts";

/**
 * Starts the driver that a device's config names. The driver passes each report of the device to `onReport`.
 * An opener has no connection of its own, and is started in start-devices.ts.
 */
export function startDriver(
  id: string,
  config: Exclude<DeviceConfig, { driver: "opener" }>,
  connections: SharedConnections,
  onReport: OnReport,
): Driver {
  switch (config.driver) {
    case "zigbee2mqtt":
      return zigbeeDevice(id, config, connections.broker(), onReport);
    case "nuki":
      return nukiLock(id, config, connections.broker(), onReport);
    case "tasmota":
      return tasmotaRelay(id, config, connections.broker(), onReport);
    case "mqtt":
      return mqttDevice(id, config, connections.broker(), onReport);
    case "home_assistant":
      return homeAssistantDevice(config, connections.hub(), onReport);
    case "shelly":
      return shellyRelay(config, connections, onReport);
    case "gpio":
      return gpioRelay(config, connections, onReport);
    case "simulated":
      return simulatedDevice(id, config, connections.dir, onReport);
  }
}

/** Starts the driver that a sensor's config names. The driver passes what it hears to `feed`. */
export function startFeed(config: SensorConfig, connections: SharedConnections, feed: Feed) {
  switch (config.driver) {
    case "zigbee2mqtt":
      return zigbeeSensor(config, connections.broker(), feed);
    case "nuki":
      return nukiDoor(config, connections.broker(), feed);
    case "mqtt":
      return mqttSensor(config, connections.broker(), feed);
    case "home_assistant":
      return homeAssistantSensor(config, connections.hub(), feed);
  }
}
