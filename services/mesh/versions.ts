/** The first release without CVE-2025-30215, which let one account manage another's streams. */
export const OLDEST_SAFE = "2.10.27";
/** The oldest release that we advise people to install. */
export const RECOMMENDED = "2.14.3";
/** The release that we download when the machine has no nats-server. */
export const PINNED = "2.15.3";

export function isAtLeast(version: string, floor: string): boolean {
  return version.localeCompare(floor, "en", { numeric: true }) >= 0;
}

/** Whether a release has the fix for CVE-2025-30215. The 2.11 line got the fix only in 2.11.1. */
export function isSafeVersion(version: string): boolean {
  return isAtLeast(version, OLDEST_SAFE) && version !== "2.11.0";
}
