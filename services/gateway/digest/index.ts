// The digest: the operation that answers with one, and the job that pushes one each day.
import { SkillguardError } from "../../../core/base/errors.ts";
import type { Notifier } from "../../../core/ports/notifier.ts";
import type { Digest } from "../../../core/protocol/operations/digest.ts";
import type { Handlers, Parsed } from "../../../core/protocol/operations/index.ts";
import type { readDigest } from "../audit/digest.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { createDailyPush } from "./daily-push.ts";
import { type PresentSources, presentState } from "./present-state.ts";

const MAX_WAITING = 8;

export interface Digests {
  handlers: Handlers<"digest">;
  /** A job: starts the day's push, if it is due. */
  pushIfDue(): void;
  stop(): void;
}

interface Deps extends PresentSources {
  read: typeof readDigest;
  notifier: Pick<Notifier, "send">;
}

export function createDigests(context: GatewayContext, { read, notifier, ...sources }: Deps): Digests {
  const { store, clock, config } = context;
  const stopping = new AbortController();
  const { signal } = stopping;
  const present = () => presentState(context, sources);
  let latest: Promise<unknown> = Promise.resolve();
  let waiting = 0;

  /** Makes one digest at a time. Each scan takes a slice of every turn of the event loop, which decisions share. */
  function make(query: Parsed<"digest">): Promise<Digest> {
    waiting++;
    const made = latest
      .then(() => signal.throwIfAborted())
      .then(() => read(query, { audit: store.audit, config: config(), now: clock.now(), present, signal }))
      .finally(() => waiting--);
    latest = made.catch(() => {});
    return made;
  }

  return {
    handlers: {
      digest(query) {
        if (waiting < MAX_WAITING) return make(query);
        throw new SkillguardError("unavailable", "other digests are still being made. Try again in a minute");
      },
    },
    pushIfDue: createDailyPush(context, { make, notifier, signal }),
    stop: () => stopping.abort(new SkillguardError("unavailable", "the gateway is stopping")),
  };
}
