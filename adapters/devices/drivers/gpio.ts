import type { DeviceOn } from "../../../core/config/devices.ts";
import type { ConnectionContext } from "../connections/context.ts";
import { findLine, type GpioLine, type LineHolder } from "../connections/gpiod.ts";
import type { Attempt } from "../connections/stay-connected.ts";
import { type Driver, type Move, type OnReport, offline } from "../driver.ts";

/**
 * Drives a relay on a GPIO line. A relay board cannot report, so a report means that the kernel drives the line as we
 * asked.
 */
export function gpioRelay(config: DeviceOn<"gpio">, context: ConnectionContext, onReport: OnReport): Driver {
  let current: { line: GpioLine; attempt: Attempt } | undefined;
  let held: { holder: LineHolder; active: boolean } | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  const reportState = () => held && onReport({ state: held.active ? "on" : "off", live: true });

  /** Runs steps one at a time, because only one program can hold a line. */
  function enqueue(step: () => Promise<void>): Promise<void> {
    const done = queue.then(step);
    queue = done.catch(() => {});
    return done;
  }

  async function releaseLine(): Promise<void> {
    const holder = held?.holder;
    held = undefined;
    await holder?.release();
  }

  async function drive(active: boolean, move?: Move): Promise<void> {
    if (!current || current.attempt.signal.aborted) throw new Error("the line is not available");
    const { line, attempt } = current;
    // Letting go of an active line to take it again would be a second press of a garage door's button.
    if (held?.active === active) {
      move?.begin();
      return reportState();
    }
    if (!active) move?.begin();
    await releaseLine();
    try {
      if (active) move?.begin();
    } catch (error) {
      await drive(false);
      throw error;
    }

    const holder = line.hold(active, move?.offAfter);
    held = { holder, active };
    void holder.ended.then((failure) =>
      enqueue(async () => {
        if (held?.holder !== holder) return;
        if (failure || !active) attempt.abort(new Error(failure ?? "gpioset was stopped"));
        else await drive(false);
      }).catch((error) => attempt.abort(error)),
    );
    await holder.taken();
    reportState();
  }

  context.connect({
    peer: `line ${config.line} of ${config.chip}`,
    open: (attempt) =>
      enqueue(async () => {
        await releaseLine();
        current = { line: await findLine(config), attempt };
        await drive(false);
      }),
    onDown: (trouble) => onReport(offline(trouble)),
  });

  return {
    canTime: (seconds) => current?.line.canTime(seconds) ?? false,
    write: (move) => enqueue(() => drive(move.verb === "on", move)),
    refresh: () => enqueue(async () => reportState()),
    stop() {
      current?.attempt.abort(new Error("the adapter is stopping"));
      return enqueue(releaseLine);
    },
  };
}
