// The schema of one device: the keys of its kind, together with the keys that its driver needs for that kind.

import { z } from "zod";
import { KINDS, type KindConfig, type KindName } from "../devices/kinds/index.ts";
import { type Display, displayKeys } from "./display.ts";
import { DRIVERS, type DriverDeclaration, type DriverName } from "./drivers.ts";

type KeysByKind<Driver extends DriverName> = (typeof DRIVERS)[Driver]["serves"];

type DriverKeys<Driver extends DriverName, Kind extends keyof KeysByKind<Driver>> = z.output<
  z.ZodObject<Extract<KeysByKind<Driver>[Kind], z.ZodRawShape>>
>;

/** The config of a device that this driver works. A driver may narrow a key of the kind, so its keys come first. */
export type DeviceOn<Driver extends DriverName> = {
  [Kind in keyof KeysByKind<Driver> & KindName]: DriverKeys<Driver, Kind> & KindConfig<Kind> & Display;
}[keyof KeysByKind<Driver> & KindName];

export type DeviceConfig = { [Driver in DriverName]: DeviceOn<Driver> }[DriverName];

/** Zod's types want a list that is known not to be empty. There are kinds, and the simulated driver serves each. */
const unionBy = <Option extends z.core.$ZodTypeDiscriminable>(key: string, options: Option[]) =>
  z.discriminatedUnion(key, options as [Option, ...Option[]]);

function schemaOfKind(kind: KindName) {
  const kindKeys = { kind: z.literal(kind), ...displayKeys, ...KINDS[kind].config };
  const driverKeys = Object.values<DriverDeclaration>(DRIVERS).flatMap(({ serves }) =>
    serves[kind] ? [serves[kind]] : [],
  );
  return unionBy(
    "driver",
    driverKeys.map((keys) => z.strictObject({ ...kindKeys, ...keys })),
  );
}

const kindSchemas = (Object.keys(KINDS) as KindName[]).map(schemaOfKind);

// The compiler cannot follow the loops above, so the type is derived from the same two tables separately.
export const DeviceConfig = unionBy("kind", kindSchemas) as z.ZodType as z.ZodType<DeviceConfig>;
