// The shape of `exposes`, in which Zigbee2MQTT describes what a device can do and report.
// See https://www.zigbee2mqtt.io/guide/usage/exposes.html.
import { z } from "zod";

const Value = z.union([z.string(), z.number(), z.boolean()]);
/** A field that is missing or malformed costs only what that field would have told. */
const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const Feature = z.object({
  type: z.string(),
  name: lenient(z.string()),
  /** The key in the device's messages. On an endpoint it is the name with a suffix, such as `state_l1`. */
  property: lenient(z.string()),
  endpoint: lenient(z.string()),
  access: lenient(z.int()),
  category: lenient(z.string()),
  unit: lenient(z.string()),
  values: lenient(z.array(Value)),
  value_on: lenient(Value),
  value_off: lenient(Value),
  value_min: lenient(z.number()),
  value_max: lenient(z.number()),
});

export const Expose = Feature.extend({ features: z.array(Feature).default([]) });

export type Feature = z.infer<typeof Feature>;
export type Expose = z.infer<typeof Expose>;

/** The bits of `access`. */
const PUBLISHED = 1;
const SETTABLE = 2;

export const isPublished = ({ access = PUBLISHED }: Feature) => (access & PUBLISHED) !== 0;
export const isSettable = ({ access = SETTABLE }: Feature) => (access & SETTABLE) !== 0;
