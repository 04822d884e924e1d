import type { Config } from "../../../core/config/resolve.ts";
import type { Clock } from "../../../core/ports/clock.ts";
import type { Log } from "../../../core/ports/log.ts";
import type { Marks } from "../../../core/ports/marks.ts";
import type { Store } from "../../../core/ports/store.ts";
import type { Journal } from "./journal.ts";

/** What any part of the gateway may use. A part that needs another part takes it as a separate parameter. */
export interface GatewayContext {
  store: Store;
  marks: Marks;
  journal: Journal;
  clock: Clock;
  log: Log;
  /** The config in force. Call it each time, because a reload replaces the config. */
  config(): Config;
}
