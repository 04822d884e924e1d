// Devices for the bridge in zigbee2mqtt.ts. Each follows its converter in zigbee-herdsman-converters 26.139.
// `echo` is what the converter returns for a command, and `obey` is what the device then does.

const [STATE, STATE_SET, ALL] = [1, 3, 7];

const feature = (type, name, access, more = {}) => ({ type, name, property: name, access, ...more });
const onOff = (more = {}) => feature("binary", "state", ALL, { value_on: "ON", value_off: "OFF", ...more });
const flag = (name) => feature("binary", name, STATE, { value_on: true, value_off: false });
const percent = (name, access) => feature("numeric", name, access, { value_min: 0, value_max: 100, unit: "%" });
const coverState = feature("enum", "state", STATE_SET, { values: ["OPEN", "CLOSE", "STOP"] });
const battery = percent("battery", STATE);
const repeat = (command) => command;

export const lock = () => ({
  exposes: [
    {
      type: "lock",
      features: [
        onOff({ value_on: "LOCK", value_off: "UNLOCK" }),
        feature("enum", "lock_state", STATE, { values: ["not_fully_locked", "locked", "unlocked"] }),
      ],
    },
    battery,
  ],
  state: { state: "LOCK", lock_state: "locked", battery: 90 },
  answers: { state: ["state", "lock_state"] },
  obey: ({ state }, device) => device.report({ state, lock_state: state === "LOCK" ? "locked" : "unlocked" }),
});

/** A plug, a valve or a garage button. It has no timer of its own. `onSwitch` gets each state that it is told to take. */
export const plug = ({ onSwitch = () => {} } = {}) => ({
  exposes: [{ type: "switch", features: [onOff()] }],
  state: { state: "OFF" },
  echo: ({ state, on_time }) => on_time === undefined && { state },
  async obey({ state }, device) {
    await device.report({ state });
    onSwitch(state);
  },
});

/** A bulb with no reporting set up, so that it must be asked. `suffix` puts it on an endpoint, as in `_l1`. */
export function bulb({ suffix = "", isDimmable = true } = {}) {
  const [state, brightness] = [`state${suffix}`, `brightness${suffix}`];
  const level = feature("numeric", "brightness", ALL, { property: brightness, value_min: 0, value_max: 254 });
  return {
    exposes: [{ type: "light", features: [onOff({ property: state }), ...(isDimmable ? [level] : [])] }],
    state: { [state]: "OFF", ...(isDimmable && { [brightness]: 254 }) },
    echo: repeat,
    obey: (command, device) => Object.assign(device.truth, command),
  };
}

const coverAt = (position) => ({ position, state: position === 0 ? "CLOSE" : "OPEN" });

/**
 * A standard blind, which reports every 25 points, `stepMs` apart, and stops `shortBy` points before its target.
 * With `hasMotorState`, it also says when it is moving.
 */
export function blind({ position = 0, stepMs = 5, shortBy = 0, hasMotorState = false } = {}) {
  const motor = (motor_state) => hasMotorState && { motor_state };

  function travel(device, to) {
    const left = to - device.truth.position;
    const isLast = Math.abs(left) <= 25;
    const at = isLast ? to : device.truth.position + Math.sign(left) * 25;
    device.later(stepMs, () => {
      device.report({ ...coverAt(at), ...(isLast && motor("stopped")) });
      if (!isLast) travel(device, to);
    });
  }

  return {
    exposes: [{ type: "cover", features: [coverState, percent("position", ALL)] }, battery],
    state: { ...coverAt(position), ...motor("stopped"), battery: 90 },
    answers: { position: ["position", "state"], state: [] },
    echo: ({ position }) => position !== undefined && { position },
    obey({ state, position }, device) {
      if (state === "STOP") return device.later(0, () => device.report({ ...motor("stopped") }));
      const to = position ?? (state === "OPEN" ? 100 : 0);
      const direction = Math.sign(to - device.truth.position);
      if (direction === 0) return;
      if (hasMotorState) device.report(motor(direction > 0 ? "opening" : "closing"));
      travel(device, to - direction * shortBy);
    },
  };
}

/**
 * A Tuya curtain, which cannot be asked and reports once, wherever `stopsAt` says. Its converter echoes every command,
 * and publishes `state` in a message of its own before each position.
 */
export const tuyaCurtain = ({ position = 0, stopsAt = repeat } = {}) => ({
  model_id: "TS0601",
  exposes: [{ type: "cover", features: [coverState, percent("position", STATE_SET)] }],
  state: coverAt(position),
  canBeAsked: false,
  echo: repeat,
  obey({ state, position }, device) {
    if (state === "STOP") return device.report({ state });
    const arrived = coverAt(stopsAt(position ?? (state === "OPEN" ? 100 : 0)));
    device.report({ state: arrived.state });
    device.report(arrived);
  },
});

/** A Tuya shutter switch, which has no position. */
export const shutter = () => ({
  model_id: "TS0601",
  exposes: [{ type: "cover", features: [coverState] }],
  state: { state: "CLOSE" },
  canBeAsked: false,
  echo: repeat,
  obey: (command, device) => device.report(command),
});

/** A radiator valve, which rounds to `step` and reports after `sleepsMs`. A Tuya one cannot be asked. */
export function radiatorValve({ setpoint = 20, step = 0.5, sleepsMs = 0, isTuya = false } = {}) {
  const field = isTuya ? "current_heating_setpoint" : "occupied_heating_setpoint";
  const limits = { value_min: 5, value_max: 30, value_step: step, unit: "°C" };
  const features = [
    feature("numeric", field, isTuya ? STATE_SET : ALL, limits),
    feature("numeric", "local_temperature", STATE, { unit: "°C" }),
    feature("enum", "system_mode", STATE_SET, { values: ["off", "heat"] }),
  ];
  return {
    model_id: isTuya ? "TS0601" : undefined,
    exposes: [{ type: "climate", features }, battery],
    state: { [field]: setpoint, local_temperature: 18.5, system_mode: "heat", battery: 90 },
    canBeAsked: !isTuya,
    echo: repeat,
    obey: (command, device) =>
      device.later(sleepsMs, () => device.report({ [field]: Math.round(command[field] / step) * step })),
  };
}

export const siren = () => ({
  model_id: "TS0601",
  exposes: [
    feature("binary", "alarm", STATE_SET, { value_on: true, value_off: false }),
    feature("enum", "volume", STATE_SET, { values: ["low", "medium", "high"] }),
  ],
  state: { alarm: false, volume: "low" },
  canBeAsked: false,
  echo: repeat,
  obey: (command, device) => device.report(command),
});

const sensor = (exposed, state) => ({
  exposes: [exposed, battery],
  state: { ...state, battery: 90 },
  canBeAsked: false,
});

/** A sensor of one boolean, such as `contact`, `occupancy`, `water_leak` or `smoke`. */
export const detector = (property, value = false) => sensor(flag(property), { [property]: value });

export const thermometer = (temperature = 20) =>
  sensor(feature("numeric", "temperature", STATE, { unit: "°C" }), { temperature });

/** A button or a keypad. Press it with `report({ action })`. */
export const button = (values = ["single", "double", "hold"]) =>
  sensor(feature("enum", "action", STATE, { values }), {});
