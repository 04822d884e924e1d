import type { DeviceOn } from "../../../core/config/devices.ts";
import type { ConnectionContext } from "../connections/context.ts";
import { findLine, type GpioLine, type LineHolder } from "../connections/gpiod.ts";
import type { Session } from "../connections/stay-connected.ts";
import { type Driver, type Move, type OnReport, offline } from "../driver.ts";

/** A relay board has no voice, so the report is the kernel's: that the line is being driven as we asked. */
export function gpioRelay(config: DeviceOn<"gpio">, surroundings: ConnectionContext, tell: OnReport): Driver {
  let current: { line: GpioLine; session: Session } | undefined;
  let held: { hold: LineHolder; active: boolean } | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  const speak = () => held && tell({ state: held.active ? "on" : "off", live: true });

  /** One at a time, because only one program can hold a line. */
  function inTurn(step: () => Promise<void>): Promise<void> {
    const done = queue.then(step);
    queue = done.catch(() => {});
    return done;
  }

  async function letGo(): Promise<void> {
    const hold = held?.hold;
    held = undefined;
    await hold?.release();
  }

  async function drive(active: boolean, move?: Move): Promise<void> {
    if (!current || current.session.signal.aborted) throw new Error("the line is not available");
    const { line, session } = current;
    // Letting go of an active line to take it again would be a second press of a garage door's button.
    if (held?.active === active) {
      move?.begin();
      return speak();
    }
    if (!active) move?.begin();
    await letGo();
    try {
      if (active) move?.begin();
    } catch (error) {
      await drive(false);
      throw error;
    }

    const hold = line.hold(active, move?.offAfter);
    held = { hold, active };
    void hold.ended.then((complaint) =>
      inTurn(async () => {
        if (held?.hold !== hold) return;
        if (complaint || !active) session.abort(new Error(complaint ?? "gpioset was stopped"));
        else await drive(false);
      }).catch((error) => session.abort(error)),
    );
    await hold.taken();
    speak();
  }

  surroundings.connect({
    peer: `line ${config.line} of ${config.chip}`,
    open: (session) =>
      inTurn(async () => {
        await letGo();
        current = { line: await findLine(config), session };
        await drive(false);
      }),
    onDown: (trouble) => tell(offline(trouble)),
  });

  return {
    canTime: (seconds) => current?.line.canTime(seconds) ?? false,
    write: (move) => inTurn(() => drive(move.verb === "on", move)),
    refresh: () => inTurn(async () => speak()),
    stop() {
      current?.session.abort(new Error("the adapter is stopping"));
      return inTurn(letGo);
    },
  };
}
