// Keeps the page in step with the gateway.
import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { call, gatewayNow, hello, pause } from "./api.ts";
import type { Line } from "./timelines.ts";

const REFRESH_MS = 2000;
const FEED_ROWS = 1000;

async function readHome() {
  const signal = AbortSignal.timeout(5000);
  const [me, status, state, holds, skills, roster] = await Promise.all([
    hello(signal),
    call("status", {}, signal),
    call("state", {}, signal),
    call("approval.list", {}, signal),
    call("skill.list", {}, signal),
    call("roster", {}, signal),
  ]);
  return { ...state, me, isOwner: me.role === "owner", status, holds, skills, roster };
}

export type Home = Awaited<ReturnType<typeof readHome>>;

export function useLive() {
  const [home, setHome] = useState<Home>();
  const [isReachable, setReachable] = useState(true);
  const [lines, setLines] = useState<Line[]>([]);
  const asked = useRef({ begun: 0, shown: 0 });

  const refresh = useCallback(async () => {
    const turn = ++asked.current.begun;
    const next = await readHome().catch(() => undefined);
    if (turn < asked.current.shown) return;
    asked.current.shown = turn;
    setReachable(next !== undefined);
    if (next) setHome(next);
  }, []);

  useEffect(() => {
    const stopping = new AbortController();
    // A browser has six connections to a host. Reads that piled up behind a stalled gateway would leave none for Lock.
    const isIdle = () => asked.current.shown === asked.current.begun;
    const timer = setInterval(() => !document.hidden && isIdle() && void refresh(), REFRESH_MS);
    // The page's monotonic clock stops while a phone sleeps, so the gateway's time must be read again on waking.
    document.addEventListener("visibilitychange", () => document.hidden || void refresh(), stopping);

    async function follow(): Promise<void> {
      for (let after: number | undefined; !stopping.signal.aborted; await pause(200)) {
        const input = { after, limit: FEED_ROWS, wait_sec: 20 };
        const news = await call("audit.follow", input, stopping.signal).catch(() => pause(REFRESH_MS).then(() => []));
        after = news.at(-1)?.row.seq ?? after;
        setLines((old) => [...old, ...(news as Line[])].slice(-FEED_ROWS));
        await refresh();
      }
    }

    void follow();
    return () => {
      clearInterval(timer);
      stopping.abort();
    };
  }, [refresh]);

  return { home, lines, isReachable, refresh };
}

/** The gateway's time, ticking. */
export function useNow(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(performance.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return gatewayNow();
}
