// The audit trail, through the gateway or, if none is running, from the store.
import { existsSync } from "node:fs";
import type { Input, Output } from "../../client/index.ts";
import type { AuditEntry } from "../../core/audit/events.ts";
import { codeOf } from "../../core/base/errors.ts";
import type { Globals } from "../cli/command.ts";
import { homeAt } from "../home/layout.ts";
import { connectAs } from "./connection.ts";

const PAGE = 200;

interface Trail {
  list(filter: Input<"audit.list">): Promise<AuditEntry[]>;
  verify(): Promise<Output<"audit.verify">>;
  close(): void | Promise<void>;
}

export async function* rowsIn(trail: Trail, filter: Input<"audit.list">): AsyncIterable<AuditEntry> {
  for (let after: number | undefined = filter.after ?? 0; after !== undefined; ) {
    const page = await trail.list({ ...filter, after, limit: PAGE });
    yield* page;
    after = page.at(-1)?.seq;
  }
}

export async function withTrail<T>(options: Globals, work: (trail: Trail) => Promise<T>): Promise<T> {
  const trail = await openTrail(options);
  try {
    return await work(trail);
  } finally {
    await trail.close();
  }
}

/** The record matters most when something has gone wrong, so a stopped gateway does not put it out of reach. */
async function openTrail(options: Globals): Promise<Trail> {
  try {
    const { call, close } = await connectAs(options);
    // A socket may be left over from a crash.
    await call("hello");
    return {
      list: (filter) => call("audit.list", filter) as Promise<AuditEntry[]>,
      verify: () => call("audit.verify"),
      close,
    };
  } catch (error) {
    const home = homeAt(options.home);
    if (codeOf(error) !== "unavailable" || options.credential || !existsSync(home.store)) throw error;
    return (await import("./stored-audit.ts")).openStoredTrail(home);
  }
}
