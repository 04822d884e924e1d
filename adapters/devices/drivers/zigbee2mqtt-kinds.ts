// The translators for lights, thermostats and generic devices on Zigbee2MQTT. Covers have a file of their own.

import type { JsonObject } from "../../../core/base/json.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import type { Values } from "../../../core/devices/kind.ts";
import { matchOf } from "../../../core/devices/readings.ts";
import { convertDifference, convertTemperature } from "../../../core/devices/temperature.ts";
import { targetOf } from "../../../core/devices/verbs.ts";
import { NotMoved } from "../driver.ts";
import { meaningOf, ON_OFF } from "./payload.ts";
import { fromPercent, genericWith, lightAt, numberIn, toPercent } from "./status.ts";
import type { BridgeView } from "./zigbee2mqtt-bridge.ts";
import { zigbeeCover } from "./zigbee2mqtt-cover.ts";
import { onEndpointOf, type ZigbeeTranslator } from "./zigbee2mqtt-translator.ts";

type Config<Kind> = DeviceOn<"zigbee2mqtt"> & { kind: Kind };
export type TranslatedConfig = Config<"cover" | "light" | "climate" | "generic">;

const MAX_BRIGHTNESS = 254;
/** Thermostats that follow the Zigbee standard use the first of these. Tuya's use the second. */
const SETPOINTS = ["occupied_heating_setpoint", "current_heating_setpoint"];

/** Returns the translator for one device. `bridge` is filled in as the bridge describes the device. */
export function zigbeeTranslator(config: TranslatedConfig, bridge: BridgeView): ZigbeeTranslator {
  switch (config.kind) {
    case "cover":
      return zigbeeCover(config, bridge);
    case "light":
      return light(config, bridge);
    case "climate":
      return climate(config, bridge);
    case "generic":
      return generic(config);
  }
}

function light({ name, property }: Config<"light">, bridge: BridgeView): ZigbeeTranslator {
  const brightnessField = onEndpointOf(property, "brightness");
  const lacksBrightness = () => bridge.features?.has(brightnessField) === false;
  const max = () => bridge.features?.get(brightnessField)?.value_max ?? MAX_BRIGHTNESS;

  return {
    query: () => (lacksBrightness() ? [property] : [property, brightnessField]),
    movedFields: () => [property, brightnessField],

    read(fields) {
      const [state, level = null] = [fields[property], fields[brightnessField]];
      if (state === undefined) return undefined;
      if (state === null) return { state: "unknown" };
      return lightAt(meaningOf(ON_OFF, state), level === null ? undefined : toPercent(level, max()));
    },

    command({ verb, args }) {
      const payload = { [property]: verb.toUpperCase() };
      if (args.brightness === undefined) return { payload, isEcho: (fields) => fields[property] === payload[property] };
      if (lacksBrightness()) throw new NotMoved(`${name} cannot be dimmed. Send on without a brightness`);
      const level = fromPercent(Number(args.brightness), max());
      return {
        payload: { ...payload, [brightnessField]: level },
        isEcho: (fields) => fields[brightnessField] === level,
      };
    },
  };
}

/** Zigbee2MQTT reports every temperature in Celsius. */
function climate({ name, property, unit }: Config<"climate">, bridge: BridgeView): ZigbeeTranslator {
  let heard: string | undefined;
  const setpointField = () => property ?? SETPOINTS.find((field) => bridge.features?.get(field)?.isSettable) ?? heard;
  const stepOf = (field: string) => bridge.features?.get(field)?.value_step;
  const setpointFields = () => [setpointField() ?? SETPOINTS].flat();

  return {
    query: setpointFields,
    movedFields: setpointFields,

    read(fields) {
      heard ??= SETPOINTS.find((field) => typeof fields[field] === "number");
      const field = setpointField();
      const setpoint = field === undefined ? undefined : fields[field];
      if (field === undefined || setpoint === undefined) return undefined;
      if (setpoint === null) return { state: "unknown" };

      const suffix = field.split("_setpoint")[1] ?? "";
      const [room, step] = [fields[`local_temperature${suffix}`], stepOf(field)];
      const values: Values = { temperature: convertTemperature(numberIn(setpoint), "°C", unit) };
      if (typeof room === "number") values.current_temperature = convertTemperature(room, "°C", unit);
      const state = fields[`system_mode${suffix}`] === "off" ? "off" : "on";
      return { state, values, step: step && convertDifference(step, "°C", unit) };
    },

    command({ args }) {
      const field = setpointField();
      if (field === undefined) {
        const advice = `Check its name, or give it a property, such as ${SETPOINTS.join(" or ")}`;
        throw new NotMoved(`Zigbee2MQTT has not said which field holds the set temperature of ${name}. ${advice}`);
      }
      const celsius = convertTemperature(Number(args.temperature), unit, "°C");
      const { value_min: min = -Infinity, value_max: max = Infinity } = bridge.features?.get(field) ?? {};
      if (celsius < min || celsius > max)
        throw new NotMoved(`${name} can be set only from ${min} to ${max} °C, not to ${celsius}`);

      // The bridge does not round for every model, and some models cannot take a value between two of their steps.
      const step = stepOf(field);
      const rounded = step ? Number((Math.round(celsius / step) * step).toFixed(2)) : celsius;
      const sent = bridge.takesFahrenheit ? convertTemperature(rounded, "°C", "°F") : rounded;
      return { payload: { [field]: sent }, isEcho: (fields) => fields[field] === sent };
    },
  };
}

function generic(config: Config<"generic">): ZigbeeTranslator {
  const awaitedFields = [...new Set([...config.verbs.values()].flatMap(({ until }) => Object.keys(until)))];

  return {
    query: () => awaitedFields,
    movedFields: () => awaitedFields,
    read: (fields) => (awaitedFields.some((field) => field in fields) ? genericWith(config.verbs, fields) : undefined),

    command({ verb: name, args }) {
      const verb = config.verbs.get(name);
      if (!verb) throw new NotMoved(`${config.name} has no verb ${name}`);
      const payload = { ...args, ...verb.data };
      // The bridge may respell what it echoes, so any message that has the awaited values of the sent fields may be one.
      const echoed = [...targetOf(verb, args)].filter(([field]) => field in payload);
      const isEcho = (fields: JsonObject) =>
        echoed.length > 0 && echoed.every(([field, values]) => matchOf(values, fields[field] ?? null) !== undefined);
      return { payload, isEcho };
    },
  };
}
