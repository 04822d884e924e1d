// The verbs of a generic device. Every verb has `args` and `until`. What it sends is declared in its driver's terms.

import { z } from "zod";
import { argumentNamed } from "../devices/kind.ts";
import { AnyJson } from "../input/validate.ts";
import { typeDefinitionError, type ValueType, valueTypeKeys } from "../input/value-type.ts";
import { Id } from "../protocol/names.ts";
import { Topic } from "./connections.ts";
import { Payload, placeholdersIn } from "./payload.ts";
import { Scalar } from "./scalar.ts";
import { section } from "./section.ts";

/** Home Assistant reads these from a call's data too, so an argument of this name could aim it at another device. */
const TARGET_KEYS = ["entity_id", "device_id", "area_id", "floor_id", "label_id"];
const NO_TOGGLE = "must not be a toggle, whose effect no policy can know";

const Field = z.string().regex(/^[a-z][a-z0-9_]{0,63}$/, "must be the name of a field, such as position");
const ServiceField = Field.refine(
  (name) => !TARGET_KEYS.includes(name),
  "cannot be set: the target is always this device's entity",
);

const Service = z
  .string()
  .regex(/^[a-z0-9_]+\.[a-z0-9_]+$/, "must be a service, such as cover.open_cover")
  .refine((name) => !name.includes(".toggle"), NO_TOGGLE);

const isToggle = (word: unknown) => typeof word === "string" && word.toLowerCase() === "toggle";

function missingBounds({ type, values, min, max }: ValueType): string | undefined {
  if (type === "number") return min === undefined || max === undefined ? "needs min and max" : undefined;
  return type !== "boolean" && !values ? "needs values" : undefined;
}

const Argument = z.strictObject({ ...valueTypeKeys, optional: z.boolean().optional() }).superRefine((type, context) => {
  const message = typeDefinitionError(type) ?? missingBounds(type);
  if (message) context.addIssue({ code: "custom", message });
});

const verbKeys = (field: z.ZodString) => ({
  args: section(field, Argument),
  data: z.record(field, AnyJson).default({}),
  /** What the device must report: for `state` and for each other field named, one of these values. */
  until: z
    .record(z.string(), z.union([Scalar, z.array(Scalar).min(1)]))
    .refine((fields) => Object.keys(fields).length > 0, "must name the state or an attribute"),
});

type VerbConfig = z.output<z.ZodObject<ReturnType<typeof verbKeys>>> & { payload?: string };
type VerbCheck = (verb: VerbConfig) => Iterable<[path: string[], message: string]>;

const checkUntil: VerbCheck = function* ({ args, until }) {
  for (const [field, wanted] of Object.entries(until)) {
    for (const name of [wanted].flat().flatMap((value) => argumentNamed(value) ?? [])) {
      if (!args.has(name) || args.get(name)?.optional) yield [["until", field], `needs a required argument ${name}`];
    }
  }
};

/** Checks a verb that publishes an MQTT message: either its `payload`, or its `data` and `args` as JSON. */
const checkMessage: VerbCheck = function* ({ args, data, payload }) {
  const hasData = Object.keys(data).length > 0;
  for (const [field, value] of Object.entries(data)) if (isToggle(value)) yield [["data", field], NO_TOGGLE];
  for (const [name, { values }] of args) if (values?.some(isToggle)) yield [["args", name, "values"], NO_TOGGLE];
  if (payload === undefined) {
    if (!hasData && args.size === 0) yield [[], "has nothing to send. Give it data, such as data: { state: ON }"];
    return;
  }
  if (hasData) yield [["data"], "cannot be used together with payload, which is the whole message"];
  if (isToggle(payload)) yield [["payload"], NO_TOGGLE];
  for (const [name, { optional }] of args) {
    if (!placeholdersIn(payload).includes(name))
      yield [["payload"], `must hold $${name}, or that argument is not sent`];
    else if (optional) yield [["args", name, "optional"], "cannot be true, because payload needs this argument"];
  }
};

function verbsWith<Verb extends VerbConfig>(verb: z.ZodType<Verb>, ...checks: VerbCheck[]) {
  const checked = verb.superRefine((parsed, context) => {
    // A section that has an issue of its own has not been turned into a map.
    if (!(parsed.args instanceof Map)) return;
    for (const check of [checkUntil, ...checks])
      for (const [path, message] of check(parsed)) context.addIssue({ code: "custom", path, message });
  });
  return section(Id, checked).refine((verbs) => verbs.size > 0, "must not be empty");
}

const mqttKeys = { topic: Topic.optional(), payload: Payload.optional() };

export const HomeAssistantVerbs = verbsWith(z.strictObject({ service: Service, ...verbKeys(ServiceField) }));
export const ZigbeeVerbs = verbsWith(z.strictObject(verbKeys(Field)), checkMessage);
export const MqttVerbs = verbsWith(z.strictObject({ ...mqttKeys, ...verbKeys(Field) }), checkMessage);

/** A simulated device takes the verbs of any driver, so that a real device's config can be tried as it is. */
export const AnyVerbs = verbsWith(z.strictObject({ service: Service.optional(), ...mqttKeys, ...verbKeys(Field) }));
