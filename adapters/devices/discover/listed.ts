// What discovery learns from a server, before any ids are chosen.
import type { JsonObject } from "../../../core/base/json.ts";
import type { Display } from "../../../core/base/labels.ts";
import type { ValueType } from "../../../core/input/value-type.ts";

/** One device that Zigbee2MQTT lists, or one entity of Home Assistant. It has a part, or a reason to be skipped, or both. */
export interface Listed {
  /** What its server calls it. */
  name: string;
  /** Its IEEE address, if it is paired with Zigbee2MQTT. Home Assistant may list the same hardware again. */
  ieee?: string;
  parts: Part[];
  /** Why Skillguard cannot use it, or cannot use some of it. */
  skipped: string[];
}

/** What can become one device or one sensor of the config. A wall switch with two rockers has two such parts. */
export interface Part {
  /** The words to make an id from. */
  words: string;
  display: Display;
  /** Its entry in the config, without the keys of `display`. */
  settings: JsonObject;
  /** Only a sensor has this: the type of the fact that it reports. */
  fact?: ValueType;
  /** Whether it is a cover that lets people in, such as a garage door. */
  isEntrance?: boolean;
}

export const ADD_AS_GENERIC = "You can add it by hand as a generic device";
export const ADD_AS_SENSOR = "You can add it by hand as a sensor";
