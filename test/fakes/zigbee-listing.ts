// Entries of Zigbee2MQTT's `bridge/devices`, in the shapes that zigbee-herdsman-converters gives real devices.

let count = 0;

export const paired = (friendly_name, ...exposes) => ({
  friendly_name,
  ieee_address: `0x${(++count).toString(16).padStart(16, "0")}`,
  type: "Router",
  supported: true,
  disabled: false,
  interview_state: "SUCCESSFUL",
  definition: { exposes: [...exposes, numeric("linkquality", "lqi", { category: "diagnostic" })] },
});

const feature = (type, name, more) => ({ type, name, property: name, access: 1, ...more });
export const binary = (name, more = {}) => feature("binary", name, { value_on: true, value_off: false, ...more });
export const numeric = (name, unit?, more = {}) => feature("numeric", name, { unit, ...more });
export const choice = (name, values, more = {}) => feature("enum", name, { values, ...more });

export const onOff = (more = {}) => binary("state", { value_on: "ON", value_off: "OFF", access: 7, ...more });
export const onEndpoint = (endpoint, { features, ...expose }) => ({
  ...expose,
  endpoint,
  features: features.map((one) => ({ ...one, endpoint, property: `${one.property}_${endpoint}` })),
});

export const BATTERY = numeric("battery", "%", { category: "diagnostic" });
export const CONTACT = binary("contact", { value_on: false, value_off: true });
export const SWITCH = { type: "switch", features: [onOff()] };
export const DIMMER = {
  type: "light",
  features: [onOff(), numeric("brightness", undefined, { access: 7, value_min: 0, value_max: 254 })],
};
export const BLIND = {
  type: "cover",
  features: [
    choice("state", ["OPEN", "CLOSE", "STOP"], { access: 3 }),
    numeric("position", "%", { access: 7, value_min: 0, value_max: 100 }),
  ],
};
export const LOCK = {
  type: "lock",
  features: [
    onOff({ value_on: "LOCK", value_off: "UNLOCK" }),
    choice("lock_state", ["not_fully_locked", "locked", "unlocked"]),
  ],
};
export const thermostat = (setpoint = "occupied_heating_setpoint", access = 7) => ({
  type: "climate",
  features: [
    numeric(setpoint, "°C", { access, value_min: 5, value_max: 30, value_step: 0.5 }),
    numeric("local_temperature", "°C", { access: 5 }),
  ],
});
export const presses = (...values) => choice("action", values, { category: "diagnostic" });

export const COORDINATOR = { friendly_name: "Coordinator", type: "Coordinator", disabled: false };

const ROOMS = ["Hall", "Küche", "Lounge", "Study", "Спальня", "Annexe"];

/** A house of 25 devices that can be moved, five sensors and the coordinator. */
export const HOUSE = [
  COORDINATOR,
  ...ROOMS.map((room) => paired(`${room}/Light`, DIMMER)),
  ...ROOMS.map((room) => paired(`${room}/Blind`, BLIND, BATTERY)),
  ...ROOMS.map((room) => paired(`${room}/Radiator`, thermostat(), BATTERY)),
  ...["Valve", "Kettle", "Pump", "Fan", "Towel rail"].map((name) => paired(name, SWITCH, numeric("power", "W"))),
  ...["Front door", "Annexe door"].map((name) => paired(name, LOCK, BATTERY)),
  paired("Garage", CONTACT, BATTERY),
  paired("Cellar", binary("water_leak"), BATTERY),
  paired("Landing", binary("smoke"), BATTERY),
  paired("Keypad", presses("disarm", "arm_all_zones", "panic"), numeric("action_code")),
  paired("Lounge/Sensor", numeric("temperature", "°C"), BATTERY),
];
