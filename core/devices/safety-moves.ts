// The rules of safety moves that the gateway and the adapters share, because either of them may make the move.

import { MINUTE, type Seconds } from "../base/time.ts";
import type { KindConfig } from "./kinds/index.ts";
import type { OffWhen } from "./kinds/relay.ts";

/** How often a timed move, such as a relock, is tried. A jammed bolt is not worth grinding for ever. */
export const MAX_ATTEMPTS = 3;
export const RETRY_AFTER = MINUTE;

/** How long to wait after a device comes back online. It may not yet have said that its door is open. */
export const WAIT_AFTER_RETURN: Seconds = 1;

/** Returns how long to wait before switching a relay off again. A relay that may be on is never given up on. */
export const waitAfterFailedSwitchOffs = (failures: number): Seconds => Math.min(4 ** (failures - 1), 15 * MINUTE);

/** Returns the condition under which a device must be off, if it has one. */
export const offWhenOf = (device: KindConfig | undefined): OffWhen | undefined =>
  device?.kind === "relay" ? device.off_when : undefined;

/** Says whether a device is also relocked after someone has unlocked it by hand. */
export const relocksAfterHand = (device: KindConfig) => device.kind === "lock" && device.relock_on === "any";
