import type { Config } from "../../../core/config/resolve.ts";
import type { Clock } from "../../../core/ports/clock.ts";
import type { Log } from "../../../core/ports/log.ts";
import type { Marks } from "../../../core/ports/marks.ts";
import type { Store } from "../../../core/ports/store.ts";
import type { Journal } from "./journal.ts";

/** What every part of the gateway stands on. A part that needs another part takes it as a parameter of its own. */
export interface GatewayContext {
  store: Store;
  marks: Marks;
  journal: Journal;
  clock: Clock;
  log: Log;
  /** A function, because a reload replaces it. */
  config(): Config;
}
