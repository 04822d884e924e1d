// Reads the messages of the OwnTracks app, whose format is described at https://owntracks.org/booklet/tech/json/.
import { z } from "zod";
import { SkillguardError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import type { Instant } from "../base/time.ts";
import { parseAs } from "../input/validate.ts";

/** Both apps leave out `inregions` when the phone is in no region. */
const Location = z.object({ tst: z.number().optional(), inregions: z.array(z.string()).nullish() });
const Transition = z.object({
  tst: z.number().optional(),
  event: z.enum(["enter", "leave"]),
  desc: z.string().nullish(),
});

export interface RegionReport {
  isInside: boolean;
  /** When the phone was there, by its own clock. The app queues its messages while offline, so this may be hours ago. */
  at: Instant | undefined;
}

/** Finds what a message says about one region. Most kinds of message say nothing about it, and give undefined. */
export function regionReportIn(message: Json, region: string): RegionReport | undefined {
  const isRegion = (name: string | null | undefined) => name?.trim().toLowerCase() === region.trim().toLowerCase();

  switch (parseAs(z.object({ _type: z.string() }), message, "the OwnTracks message")._type) {
    case "location": {
      const { tst, inregions } = parseAs(Location, message, "the OwnTracks location");
      return { isInside: inregions?.some(isRegion) ?? false, at: tst };
    }
    case "transition": {
      const { tst, event, desc } = parseAs(Transition, message, "the OwnTracks transition");
      return isRegion(desc) ? { isInside: event === "enter", at: tst } : undefined;
    }
    case "encrypted":
      throw new SkillguardError("invalid", "the message is encrypted. Clear the encryption key in OwnTracks' settings");
    default:
      return undefined;
  }
}
