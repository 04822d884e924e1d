import type { JsonObject } from "../../../core/base/json.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import { NotMoved, type Status } from "../driver.ts";
import { meaningOf } from "./payload.ts";
import { coverAt, oriented, toPercent } from "./status.ts";
import type { BridgeView } from "./zigbee2mqtt-bridge.ts";
import { onEndpointOf, type ZigbeeTranslator } from "./zigbee2mqtt-translator.ts";

/** The fields in which different makes say what the motor is doing. Many covers have none. */
const MOTOR_FIELDS = ["running", "moving", "motor_state"];
const OPENING = /^(opening|up|forward|rising)$/i;
const CLOSING = /^(closing|down|back|backward|reverse|declining)$/i;
const STOPPED = /^(false|stop|stopped|pause|paused)$/i;

/** The values of `state`, which are all that a cover with no position reports. `STOP` does not say where it is. */
const STATES: Record<string, Status> = {
  OPEN: { state: "open" },
  CLOSE: { state: "closed" },
  STOP: { state: "unknown", isMoving: false },
};

/**
 * Translates for a cover. If the cover has a position, its `state` is not read, because many covers put their last
 * command there.
 */
export function zigbeeCover(
  { name, property, inverted }: DeviceOn<"zigbee2mqtt"> & { kind: "cover" },
  bridge: BridgeView,
): ZigbeeTranslator {
  const positionField = onEndpointOf(property, "position");
  const motorFields = MOTOR_FIELDS.map((field) => onEndpointOf(property, field));
  const hasPosition = (fields: JsonObject) => (fields[positionField] ?? null) !== null;
  const lacksPosition = () => bridge.features?.has(positionField) === false;

  function isMotorRunning(fields: JsonObject, changed: string[], position?: number): boolean | undefined {
    const verdicts = motorFields.map((field) => {
      const word = String(fields[field]);
      // Some covers go on saying `closing` after they have closed.
      const isOutdated = (end: number) => position === end && !changed.includes(field);
      if (OPENING.test(word)) return !isOutdated(100);
      if (CLOSING.test(word)) return !isOutdated(0);
      return word === "true" || (STOPPED.test(word) ? false : undefined);
    });
    return verdicts.includes(true) || verdicts.find((verdict) => verdict === false);
  }

  /**
   * Most covers get no echo of `OPEN`, `CLOSE` or `STOP`. Tuya's get the word back. A cover that works like a dimmer, as
   * some air vents do, gets the position at the end of its travel.
   */
  function isEchoOfWord(word: string, fields: JsonObject, changed: string[]): boolean {
    const showsMovement = [positionField, ...motorFields].some((field) => changed.includes(field));
    if (!showsMovement) return fields[property] === word;
    const isAtEnd = word !== "STOP" && fields[positionField] === (word === "OPEN" ? 100 : 0);
    return isAtEnd && changed.length === 1 && changed[0] === positionField && !bridge.isTuya;
  }

  return {
    query: () => [lacksPosition() ? property : positionField],
    movedFields: (fields) => [hasPosition(fields) ? positionField : property, ...motorFields],

    read(fields, changed) {
      const [state = null, level = null] = [fields[property], fields[positionField]];
      if (motorFields.some((field) => fields[field] === "blocked")) return { state: "jammed" };
      if (level !== null) {
        const position = oriented(toPercent(level, 100), inverted);
        return coverAt(position, isMotorRunning(fields, changed, position));
      }
      if (state === null) return undefined;
      return isMotorRunning(fields, changed) ? { state: "open", isMoving: true } : meaningOf(STATES, state);
    },

    command({ verb, args }) {
      if (verb === "set") {
        if (lacksPosition()) throw new NotMoved(`Zigbee2MQTT lists no position for ${name}. Use open or close`);
        const level = oriented(Math.round(Number(args.position)), inverted);
        return { payload: { [positionField]: level }, isEcho: (fields) => fields[positionField] === level };
      }
      const word = verb.toUpperCase();
      return { payload: { [property]: word }, isEcho: (fields, changed) => isEchoOfWord(word, fields, changed) };
    },
  };
}
