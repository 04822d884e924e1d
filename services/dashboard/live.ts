// Keeps the page in step with the gateway.
import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import type { Output } from "../../core/protocol/operations/index.ts";
import { call, gatewayNow, hello, pause } from "./api.ts";
import { setHomeTimezone } from "./format.ts";
import type { FeedItem } from "./timelines.ts";

const REFRESH_MS = 2000;
const FEED_ROWS = 1000;

/** Everything that the page shows of the home, as of one read. */
export interface Home extends Output<"state"> {
  me: Output<"hello">;
  isOwner: boolean;
  status: Output<"status">;
  holds: Output<"approval.list">;
  skills: Output<"skill.list">;
  roster: Output<"roster">;
}

/** What each view is given. */
export interface ViewProps {
  home: Home;
  /** The latest rows of the audit trail, oldest first. */
  feed: FeedItem[];
  /** Reads the home again now. */
  refresh(): void;
}

async function readHome(): Promise<Home> {
  const signal = AbortSignal.timeout(5000);
  const [me, status, state, holds, skills, roster] = await Promise.all([
    hello(signal),
    call("status", {}, signal),
    call("state", {}, signal),
    call("approval.list", {}, signal),
    call("skill.list", {}, signal),
    call("roster", {}, signal),
  ]);
  setHomeTimezone(state.timezone);
  return { ...state, me, isOwner: me.role === "owner", status, holds, skills, roster };
}

/** Follows the audit trail, and reads the home again every few seconds and after each new row. */
export function useLive() {
  const [home, setHome] = useState<Home>();
  const [isReachable, setReachable] = useState(true);
  const [feed, setFeed] = useState<FeedItem[]>([]);
  /** The numbers of the latest read to start and the latest to be shown. A read that has been overtaken is dropped. */
  const reads = useRef({ started: 0, shown: 0 });

  const refresh = useCallback(async () => {
    const readNumber = ++reads.current.started;
    const next = await readHome().catch(() => undefined);
    if (readNumber < reads.current.shown) return;
    reads.current.shown = readNumber;
    setReachable(next !== undefined);
    if (next) setHome(next);
  }, []);

  useEffect(() => {
    const stopping = new AbortController();
    // A browser has six connections to a host. Reads that piled up behind a stalled gateway would leave none for Lock.
    const isIdle = () => reads.current.shown === reads.current.started;
    const timer = setInterval(() => !document.hidden && isIdle() && void refresh(), REFRESH_MS);
    // The page's monotonic clock stops while a phone sleeps, so the gateway's time must be read again on waking.
    document.addEventListener("visibilitychange", () => document.hidden || void refresh(), stopping);

    async function follow(): Promise<void> {
      for (let after: number | undefined; !stopping.signal.aborted; await pause(200)) {
        const input = { after, limit: FEED_ROWS, wait_sec: 20 };
        const newItems = await call("audit.follow", input, stopping.signal).catch(() =>
          pause(REFRESH_MS).then(() => []),
        );
        after = newItems.at(-1)?.row.seq ?? after;
        setFeed((old) => [...old, ...(newItems as FeedItem[])].slice(-FEED_ROWS));
        await refresh();
      }
    }

    void follow();
    return () => {
      clearInterval(timer);
      stopping.abort();
    };
  }, [refresh]);

  return { home, feed, isReachable, refresh };
}

/** Returns the gateway's time, and renders its component again every second. */
export function useNow(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(performance.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return gatewayNow();
}
