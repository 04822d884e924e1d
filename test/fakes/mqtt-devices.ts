// Models of devices, written from their makers' documentation, as clients of a real broker.
import { onTestFinished } from "vitest";

/** Like the bridge, it puts every cached field in every message. */
export async function zigbeeDevice(broker, name, cache, onSet = () => {}) {
  const peer = await broker.peer();
  const topic = `zigbee2mqtt/${name}`;
  const device = { peer, answers: true, publish: (fields = {}) => peer.say(topic, Object.assign(cache, fields)) };
  peer.on(`${topic}/set`, (text) => onSet(JSON.parse(text), device));
  peer.on(`${topic}/get`, () => device.answers && device.publish(device.truth));
  return device;
}

export const zigbeeLock = (broker, name) =>
  zigbeeDevice(broker, name, { state: "LOCK", lock_state: "locked", battery: 90 }, ({ state }, lock) =>
    lock.publish({ state, lock_state: state === "LOCK" ? "locked" : "unlocked" }),
  );

/**
 * A plug behind a bridge with the default settings. As in the bridge's `on_off` converter, a plain command is echoed,
 * a command with `on_time` is not, and one with too long a time is dropped. The plug itself reports each change.
 */
export async function zigbeePlug(broker, name, { refusesOnTime = false } = {}) {
  const plug = await zigbeeDevice(broker, name, { state: "OFF" }, async ({ state, on_time }) => {
    if (on_time * 10 > 0xfffe || (on_time && refusesOnTime)) return;
    if (on_time === undefined) await plug.publish({ state });
    await plug.publish({ state });
  });
  await plug.peer.say("zigbee2mqtt/bridge/info", { config: { devices: { "0x1": { friendly_name: name } } } }, true);
  return plug;
}

export async function nukiLock(broker, id) {
  const peer = await broker.peer();
  const say = (topic, value) => peer.say(`nuki/${id}/${topic}`, value, true);
  const lock = { say, actions: [], paths: { 1: [2, 3], 2: [4, 1], 3: [7, 5, 3] } };
  peer.on(`nuki/${id}/lockAction`, async (action) => {
    lock.actions.push(Number(action));
    for (const state of lock.paths[action] ?? []) await say("state", state);
  });
  await say("state", 1);
  await say("connected", true);
  return lock;
}

/** Old firmware, on which an empty Power cancels the timer. Setting PulseTime starts the timer again, or stops it. */
export async function tasmotaRelay(broker, topic, power = "OFF") {
  const peer = await broker.peer();
  const relay = { peer, power, pulseTime: 0, switched: [], press: set };
  let timer = null;
  onTestFinished(() => clearTimeout(timer));

  function startTimer() {
    clearTimeout(timer);
    const seconds = relay.pulseTime > 111 ? relay.pulseTime - 100 : relay.pulseTime / 10;
    if (seconds > 0) timer = setTimeout(set, seconds * 1000, "OFF");
  }

  function set(state) {
    if (state !== relay.power) relay.switched.push(state);
    relay.power = state;
    if (state === "ON") startTimer();
    else clearTimeout(timer);
    void peer.say(`stat/${topic}/RESULT`, { POWER: state });
    void peer.say(`stat/${topic}/POWER`, state);
  }

  peer.on(`cmnd/${topic}/POWER`, (text) => (text === "" ? clearTimeout(timer) : set(text)));
  peer.on(`cmnd/${topic}/PulseTime1`, (text) => {
    relay.pulseTime = Number(text);
    startTimer();
  });
  peer.on(`cmnd/${topic}/Status`, () => peer.say(`stat/${topic}/STATUS11`, { StatusSTS: { POWER: relay.power } }));
  await peer.say(`tele/${topic}/LWT`, "Online", true);
  return relay;
}
