// Any other device, such as a cover or a thermostat. Its config declares each verb, as a Home Assistant service.

import { z } from "zod";
import { Duration } from "../../config/duration.ts";
import { Scalar } from "../../config/scalar.ts";
import { section } from "../../config/section.ts";
import { AnyJson } from "../../input/validate.ts";
import { typeDefinitionError, type ValueType, valueTypeKeys } from "../../input/value-type.ts";
import { Id } from "../../protocol/names.ts";
import { argumentNamed, defineKind } from "../kind.ts";

/** Home Assistant reads these from a call's data too, so an argument of this name could aim it at another device. */
const TARGET_KEYS = ["entity_id", "device_id", "area_id", "floor_id", "label_id"];

const Field = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,63}$/, "must be a field of the service, such as position")
  .refine((name) => !TARGET_KEYS.includes(name), "cannot be set: the target is always this device's entity");

function missingBounds({ type, values, min, max }: ValueType): string | undefined {
  if (type === "number") return min === undefined || max === undefined ? "needs min and max" : undefined;
  return type !== "boolean" && !values ? "needs values" : undefined;
}

const Argument = z.strictObject({ ...valueTypeKeys, optional: z.boolean().optional() }).superRefine((type, context) => {
  const message = typeDefinitionError(type) ?? missingBounds(type);
  if (message) context.addIssue({ code: "custom", message });
});

const VerbConfig = z
  .strictObject({
    service: z
      .string()
      .regex(/^[a-z0-9_]+\.[a-z0-9_]+$/, "must be a service, such as cover.open_cover")
      .refine((name) => !name.includes(".toggle"), "must not be a toggle, whose effect no policy can know"),
    args: section(Field, Argument),
    data: z.record(Field, AnyJson).default({}),
    /** What the entity must report: for `state` and for each attribute named, one of these values. */
    until: z
      .record(z.string(), z.union([Scalar, z.array(Scalar).min(1)]))
      .refine((fields) => Object.keys(fields).length > 0, "must name the state or an attribute"),
  })
  .superRefine(({ args, until }, context) => {
    // A section that has an issue of its own has not been turned into a map.
    if (!(args instanceof Map)) return;
    for (const [field, wanted] of Object.entries(until)) {
      const names = [wanted].flat().flatMap((value) => argumentNamed(value) ?? []);
      for (const name of names.filter((name) => !args.has(name) || args.get(name)?.optional)) {
        context.addIssue({ code: "custom", path: ["until", field], message: `needs a required argument ${name}` });
      }
    }
  });

export const generic = defineKind({
  noun: "generic device",

  config: {
    confirm_within: Duration.prefault("30s"),
    verbs: section(Id, VerbConfig).refine((verbs) => verbs.size > 0, "must not be empty"),
  },

  verbs: (config) => config.verbs,

  // The entity may be a lock, which can report that it is jammed.
  states: { initial: "idle", failures: ["jammed"], isOpenEnded: true },

  // Nothing tells us which of the configured verbs is the safe one.
  safetyMove: "none",
});
