// A garage door or a gate that is made of a relay, which presses its button, and a contact, which says that it is closed.
// The gateway judges whether the door may be travelling, in services/gateway/devices/openers.ts. This side makes sure
// that the gateway has judged by the newest reading, and pulses the relay once.

import type { Seconds } from "../../../core/base/time.ts";
import type { Device, MoveResult } from "../device.ts";
import { type Driver, NotMoved, type OnReport, UNKNOWN } from "../driver.ts";
import type { GatewayLink } from "../heartbeat.ts";
import { isClosedBy, type OwnSensor } from "../own-sensor.ts";

/** How long a command waits for the pulse before it to end. A relay that is still on cannot press the button again. */
const PULSE_ENDS_WITHIN: Seconds = 5;
/** How often to ask for news of the contact while a move waits for it. */
const ASK_MS = 250;

/** The door's contact, as this adapter hears of it. */
export interface Contact {
  /** It is undefined while the contact is not heard. */
  isClosed(): boolean | undefined;
  watch(onNews: () => void): void;
  /** Resolves when the gateway and this adapter have told each other what they know of the contact. */
  compareNotes(): Promise<unknown>;
  /** Asks for news, if the contact does not send it by itself. */
  ask?(): void;
}

/** Hears an opener's contact through this adapter's own `sensors` or, if it has none, through the gateway. */
export function contactOf(opener: string, sensors: OwnSensor[], link: GatewayLink): Contact {
  if (sensors.length > 0) {
    return {
      isClosed: () => isClosedBy(sensors),
      compareNotes: () => Promise.all(sensors.map((sensor) => sensor.catchUp())),
      watch(onNews) {
        for (const sensor of sensors) sensor.watch(onNews);
      },
    };
  }
  let isClosed: boolean | undefined;
  link.pollWhile(() => true);
  link.onBriefing(opener, (briefing) => {
    isClosed = briefing?.closed;
  });
  return {
    isClosed: () => isClosed,
    watch: (onNews) => link.onBriefing(opener, onNews),
    compareNotes: link.refresh,
    ask: link.refresh,
  };
}

/** Builds an opener. `open` adds to a driver what all devices share, such as waiting for the report that confirms. */
export function startOpener(
  relay: Device,
  contact: Contact,
  open: (start: (onReport: OnReport) => Driver) => Device,
): Device {
  let isClosed: boolean | undefined;
  let changes = 0;
  let changesAtClaim = 0;
  let goodUntil: number | undefined;
  let report: OnReport = () => {};

  const reportContact = (live: boolean) =>
    report(isClosed === undefined ? UNKNOWN : { state: isClosed ? "closed" : "open", live });

  const door = open((onReport) => {
    report = onReport;
    return {
      explainSilence: () => "the door may have stopped or be stuck, and is not pulsed again. Ask someone to look",
      async write({ begin }) {
        begin();
        const { outcome, reason } = await relay.perform({ verb: "pulse", args: {}, goodUntil });
        if (outcome === "failed") throw new NotMoved(reason);
      },
    };
  });

  reportContact(false);
  contact.watch(() => {
    const before = isClosed;
    isClosed = contact.isClosed();
    if (isClosed === before) return;
    changes++;
    // Only a change that we have watched confirms a move. The first reading after a gap may be an old one.
    reportContact(before !== undefined);
  });

  function obstacle(): string | undefined {
    if (isClosed === undefined) return `the contact of ${door.id} has not been heard. Check the contact`;
    return relay.obstacle() ?? (relay.state() === "on" ? `${relay.id} is still on. Switch it off first` : undefined);
  }

  /** Returns the result of a command that must not pulse the relay. */
  function resultWithoutPulse(verb: string): MoveResult | undefined {
    if (isClosed === (verb === "close"))
      return { outcome: "confirmed", reason: `it was ${isClosed ? "closed" : "open"} already` };
    const hasJustMoved = changes !== changesAtClaim;
    const reason = obstacle() ?? (hasJustMoved ? `${door.id} has just moved. Try again when it is at rest` : undefined);
    return reason === undefined ? undefined : { outcome: "failed", reason };
  }

  return {
    ...door,
    obstacle,

    async beforeClaim() {
      await endOfPulse(relay);
      await contact.compareNotes();
      changesAtClaim = changes;
    },

    async perform(request) {
      await contact.compareNotes();
      const early = resultWithoutPulse(request.verb);
      if (early) return early;

      ({ goodUntil } = request);
      const asking = setInterval(() => contact.ask?.(), ASK_MS);
      const result = await door.perform(request).finally(() => clearInterval(asking));
      // A move that is not confirmed leaves a device's state unknown, but the contact still knows it.
      reportContact(false);
      // The sender may act on the result at once, and the gateway must then know where the door is.
      await contact.compareNotes();
      return result;
    },
  };
}

/** Resolves as soon as the relay is not on, or when a pulse should have ended. */
function endOfPulse(relay: Device): Promise<void> {
  return new Promise((resolve) => {
    const timeout = setTimeout(end, PULSE_ENDS_WITHIN * 1000);
    const unwatch = relay.watch(({ state }) => state === "on" || end());
    function end(): void {
      clearTimeout(timeout);
      unwatch();
      resolve();
    }
    if (relay.state() !== "on") end();
  });
}
