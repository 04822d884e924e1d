// A model of the Zigbee2MQTT bridge, as a client of a real MQTT broker. zigbee-models.ts has the devices to pair with it.
import { onTestFinished } from "vitest";

/**
 * Starts a bridge with these devices, by friendly name. Like the real one, it remembers every field, puts all of them in
 * each message, and publishes a converter's echo unless `optimistic` is false. With `retain`, it retains its messages.
 *
 * Each of `bridge.devices` has `truth` (the device's real fields), `commands` (what reached /set) and `report(fields)`,
 * which plays a hand or a sensor. Set `isDeaf` to make a device acknowledge commands and then ignore them.
 */
export async function fakeZigbee2mqtt(broker, models, { optimistic = true, retain = true } = {}) {
  const peer = await broker.peer();
  peer.client.setMaxListeners(0);
  const timers = new Set();
  onTestFinished(() => timers.forEach(clearTimeout));

  function pair(name, model) {
    const topic = `zigbee2mqtt/${name}`;
    const cache = {};

    /** An `action` is never remembered. */
    function publish({ action, ...fields } = {}) {
      Object.assign(cache, fields);
      return peer.say(topic, { ...cache, action }, retain && !action).catch(() => {});
    }

    const device = {
      truth: { ...model.state },
      commands: [],
      isDeaf: false,
      /** Publishes what the bridge remembers, with these fields, whatever the truth is. */
      publish,
      report({ action, ...fields }) {
        Object.assign(device.truth, fields);
        return publish({ ...fields, action });
      },
      setAvailable: (isOnline) => peer.say(`${topic}/availability`, { state: isOnline ? "online" : "offline" }, true),
      /** Runs one step of a slow move, in place of any step that is still to come. */
      later(ms, step) {
        clearTimeout(device.timer);
        timers.delete(device.timer);
        device.timer = setTimeout(step, ms);
        timers.add(device.timer);
      },
    };

    peer.on(`${topic}/set`, (text) => {
      const command = JSON.parse(text);
      device.commands.push(command);
      const echo = optimistic && model.echo?.(command);
      if (echo) publish(echo);
      if (!device.isDeaf) model.obey?.(command, device);
    });

    // The bridge reads each field from the device by itself, and publishes each answer.
    peer.on(`${topic}/get`, (text) => {
      if (model.canBeAsked === false) return;
      for (const asked of Object.keys(JSON.parse(text))) {
        const fields = model.answers?.[asked] ?? [asked].filter((field) => field in device.truth);
        if (fields.length > 0) publish(Object.fromEntries(fields.map((field) => [field, device.truth[field]])));
      }
    });
    return device;
  }

  const names = Object.keys(models);
  const devices = Object.fromEntries(names.map((name) => [name, pair(name, models[name])]));
  const listing = names.map((name, index) => ({
    ieee_address: `0x${(index + 1).toString(16).padStart(16, "0")}`,
    friendly_name: name,
    type: "EndDevice",
    supported: true,
    disabled: false,
    model_id: models[name].model_id ?? "model",
    definition: { model: "model", vendor: "vendor", description: name, exposes: models[name].exposes },
  }));
  const options = listing.map(({ ieee_address, friendly_name }) => [
    ieee_address,
    { friendly_name, ...models[friendly_name].options },
  ]);

  const bridge = {
    peer,
    devices,
    stop: () => peer.say("zigbee2mqtt/bridge/state", { state: "offline" }, true),

    /** Announces the bridge, and then replays what it remembers, as the real one does at each start. */
    async start() {
      const config = { device_options: { optimistic }, devices: Object.fromEntries(options) };
      await peer.say("zigbee2mqtt/bridge/state", { state: "online" }, true);
      await peer.say("zigbee2mqtt/bridge/info", { config }, true);
      await peer.say("zigbee2mqtt/bridge/devices", listing, true);
      await Promise.all(names.map((name) => devices[name].publish()));
    },
  };
  await Promise.all(names.map((name) => devices[name].publish(models[name].state)));
  await bridge.start();
  return bridge;
}
