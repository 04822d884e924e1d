import { z } from "zod";

const line = (max: number) => z.string().min(1).max(max).optional();

/** The keys that say how a device or a fact is shown to people. No decision depends on them. */
export const displayKeys = { label: line(100), room: line(100), unit: line(20) };

export type Display = z.infer<z.ZodObject<typeof displayKeys>>;
