// The config of the daily digest. A target asks for it in its `events`, and `digest_at` says when it comes.
import type { Issue } from "../input/issues.ts";
import type { NotifyTarget } from "./notify.ts";
import type { ConfigFile } from "./schema.ts";

export const DEFAULT_DIGEST_AT = "08:00";

export const getsDigest = ({ events }: NotifyTarget) => events.includes("digest");

export function checkDigest({ digest_at, notify }: ConfigFile): Issue[] {
  if (digest_at === undefined || notify.some(getsDigest)) return [];
  const message = "no target gets the digest. Give a target under notify the key events: [hold, alert, digest]";
  return [{ path: ["digest_at"], inKey: true, message }];
}
