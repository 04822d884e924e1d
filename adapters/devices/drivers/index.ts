// One file for each kind of hardware. A driver translates moves into writes and messages into reports, and says
// which of those are live. Outcomes, time limits and freshness are decided outside, alike for all.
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

export function startDriver(id: string, config: DeviceConfig, site: SharedConnections, tell: OnReport): Driver {
  switch (config.driver) {
    case "zigbee2mqtt":
      return zigbeeDevice(id, config, site.broker(), tell);
    case "nuki":
      return nukiLock(id, config, site.broker(), tell);
    case "tasmota":
      return tasmotaRelay(id, config, site.broker(), tell);
    case "mqtt":
      return mqttDevice(id, config, site.broker(), tell);
    case "home_assistant":
      return homeAssistantDevice(config, site.hub(), tell);
    case "shelly":
      return shellyRelay(config, site, tell);
    case "gpio":
      return gpioRelay(config, site, tell);
    case "simulated":
      return simulatedDevice(id, config, site.dir, tell);
  }
}

export function startFeed(config: SensorConfig, site: SharedConnections, feed: Feed) {
  switch (config.driver) {
    case "zigbee2mqtt":
      return zigbeeSensor(config, site.broker(), feed);
    case "nuki":
      return nukiDoor(config, site.broker(), feed);
    case "mqtt":
      return mqttSensor(config, site.broker(), feed);
    case "home_assistant":
      return homeAssistantSensor(config, site.hub(), feed);
  }
}
