// What all of Zigbee2MQTT's devices and sensors share: the bridge's topics, its settings and its replays.

import { equal, isObject, type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import { unknownNameMessage } from "../../../core/base/text.ts";
import { parseJson } from "../../../core/input/json-text.ts";
import type { MqttBroker } from "../connections/mqtt.ts";
import type { AvailabilityTopic } from "./availability.ts";
import { objectIn } from "./payload.ts";
import { type Feature, featuresOf } from "./zigbee2mqtt-features.ts";

/** How many times to ask for the state after a write, while the answers are not live. */
export const MAX_REFRESHES = 3;
const REPLAY_WITHIN_MS = 60_000;
/** Fields that differ in every message, whatever it is about. */
const NOISE = ["linkquality", "last_seen", "elapsed"];

const ATTRIBUTE_OUTPUT =
  "Zigbee2MQTT is set to output: attribute, which Skillguard cannot read; set its advanced.output to attribute_and_json";

/** Returns the topics that say whether the bridge, and one of its devices, are online. */
export function availabilityTopicsOf(base: string, name: string): AvailabilityTopic[] {
  const read = (text: string) => (text.startsWith("{") ? String(objectIn(text).state) : text);
  const topics = [`${base}/bridge/state`, `${base}/${name}/availability`];
  return topics.map((topic) => ({ topic, online: "online", offline: "offline", read }));
}

export interface Message {
  fields: JsonObject;
  /** The value of the property that was asked for. It is absent from a partial update, such as a battery report. */
  value: Json | undefined;
  live: boolean;
  /** The bridge repeats its cache, unmarked, when it starts and when Home Assistant does. */
  mayBeReplay: boolean;
}

/**
 * Returns a function that compares each message of one device with the message before. Every message holds every cached
 * field, so a battery report repeats `movedFields` although the device has not reported them again.
 */
export function createRepeatFilter() {
  let cached: JsonObject = {};
  return ({ fields, mayBeReplay }: Message, movedFields: string[]) => {
    const changed = Object.keys(fields).filter((key) => !NOISE.includes(key) && !equal(fields[key], cached[key]));
    const isChange = movedFields.some((field) => changed.includes(field));
    const isFirst = !movedFields.some((field) => field in cached);
    cached = fields;
    return { changed, isRepeat: mayBeReplay ? !isChange || isFirst : !isChange && changed.length > 0 };
  };
}

interface Listener {
  /** Throws if the message makes no sense. */
  onMessage(message: Message): void;
  /** The device's last report can no longer be trusted: a message was unreadable, or no more can come. */
  onUnusable(): void;
}

/** What the bridge has said about one device. */
export interface BridgeView {
  /** Whether the bridge publishes a commanded state before the device has reported it. */
  isOptimistic: boolean;
  isTuya: boolean;
  /** Whether the bridge reads the temperature in a command as Fahrenheit. It still reports Celsius. */
  takesFahrenheit?: boolean;
  /** The fields that the device has, by name. It is undefined until the bridge has listed them. */
  features?: ReadonlyMap<string, Feature>;
  /** The setting of the bridge that keeps us from hearing the device, and how to change it. */
  wrongSetting?: string;
}

/** Listens to one device, and to what the bridge says about it. `property` is the field to read, if there is just one. */
export function listenToDevice(
  broker: MqttBroker,
  name: string,
  property: string | undefined,
  listener: Listener,
): BridgeView {
  const base = broker.config.zigbee2mqtt_topic;
  const view: BridgeView = { isOptimistic: false, isTuya: false };
  let replayUntil = 0;
  let isPaired = false;
  let hasSentJson = false;
  let hasSentProperty = false;

  function noteAttributeOutput(): void {
    view.wrongSetting = ATTRIBUTE_OUTPUT;
    broker.warn(ATTRIBUTE_OUTPUT);
    listener.onUnusable();
  }

  function onState(text: string, live: boolean): void {
    // A retained message may be from before the bridge stopped sending JSON.
    if (!live && view.wrongSetting) return;
    if (text === "") throw new Error("it is empty, as when a device is removed or renamed");
    const fields = objectIn(text);
    const value = property === undefined ? undefined : readPath(fields, property.split("."));
    const mayBeReplay = performance.now() < replayUntil;
    if (live) {
      replayUntil = 0;
      view.wrongSetting = undefined;
    }
    hasSentJson = true;
    hasSentProperty ||= value !== undefined || property === "action";
    if (!hasSentProperty && property !== undefined)
      broker.warn(`${base}/${name}: ${unknownNameMessage("property", property, Object.keys(fields))}`);
    listener.onMessage({ fields, value, live, mayBeReplay });
  }

  for (const topic of [`${base}/bridge/state`, "homeassistant/status"]) {
    broker.listen(topic, (text, live) => {
      if (live && text.includes("online")) replayUntil = performance.now() + REPLAY_WITHIN_MS;
    });
  }
  watchBridge(broker, {
    onInfo(info) {
      view.isOptimistic = optionOf(info, name, "optimistic") !== false;
      view.takesFahrenheit = optionOf(info, name, "thermostat_unit") === "fahrenheit";
      if (readPath(info, ["config", "advanced", "output"]) === "attribute") noteAttributeOutput();
      else view.wrongSetting = undefined;
    },
    onDevices(devices) {
      const device = devices.get(name);
      if (!device) broker.warn(`Zigbee2MQTT: ${unknownNameMessage("device", name, devices.keys())}`);
      if (!device && isPaired) listener.onUnusable();
      isPaired = device !== undefined;
      view.features = featuresOf(device);
      view.isTuya = /^_T[YZ]/.test(String(device?.manufacturer)) || /^TS\d/.test(String(device?.model_id));
    },
  });
  // For a broker that withholds bridge/info. A bridge that sends both forms sends the JSON first.
  if (property !== undefined)
    broker.listen(`${base}/${name}/${property}`, (_, live) => live && !hasSentJson && noteAttributeOutput());
  broker.listen(`${base}/${name}`, onState, listener.onUnusable);
  return view;
}

interface BridgeWatcher {
  onInfo(info: JsonObject): void;
  /** Gets the paired devices, by friendly name. */
  onDevices(devices: Map<string, JsonObject>): void;
}

const watchersOf = new WeakMap<MqttBroker, BridgeWatcher[]>();

/** Parses each of the bridge's listings once for all devices, since one can be a megabyte long. */
function watchBridge(broker: MqttBroker, watcher: BridgeWatcher): void {
  const watchers = watchersOf.get(broker) ?? [];
  watchersOf.set(broker, watchers);
  if (watchers.push(watcher) > 1) return;

  const base = broker.config.zigbee2mqtt_topic;
  broker.listen(`${base}/bridge/info`, (text) => {
    const info = objectIn(text);
    for (const { onInfo } of watchers) onInfo(info);
  });
  broker.listen(`${base}/bridge/devices`, (text) => {
    const listing = parseJson(text, "the payload");
    if (!Array.isArray(listing)) throw new Error("the payload is not a list");
    const devices = new Map(listing.filter(isObject).map((device) => [String(device.friendly_name), device]));
    for (const { onDevices } of watchers) onDevices(devices);
  });
}

/** Returns one of the options that the bridge has for a device, or else its default for all devices. */
function optionOf(info: JsonObject, name: string, option: string): Json | undefined {
  const devices = Object.values(Object(readPath(info, ["config", "devices"]))).filter(isObject);
  const own = devices.find(({ friendly_name }) => friendly_name === name)?.[option];
  return own ?? readPath(info, ["config", "device_options", option]);
}
