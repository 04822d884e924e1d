// How a request reaches a model's server.
import { setTimeout as sleep } from "node:timers/promises";
import type { Seconds } from "../../../core/base/time.ts";

/** The waits before each retry, when the server names none. */
const BACKOFF: Seconds[] = [0.25, 0.5, 1];
const MAX_RETRIES = 8;

export interface HttpReply {
  status: number;
  body: string;
}

/** Adds `path` to a base URL, which may already end in the start of it, such as `/v1` or `/api`. A query is kept. */
export function endpointOf(base: string, path: string): URL {
  const url = new URL(base);
  const prefix = url.pathname.replace(/\/+$/, "");
  const starts = path.split("/").map((_, at, segments) => segments.slice(0, at + 1).join("/"));
  const shared = starts.findLast((start) => prefix.endsWith(start)) ?? "";
  url.pathname = prefix + path.slice(shared.length);
  return url;
}

/** Reads `retry-after`, which is in seconds or is a date, and the finer `retry-after-ms` that some servers add. */
function waitAskedFor(headers: Headers): Seconds | undefined {
  const after = headers.get("retry-after") ?? "";
  const wait = [
    Number.parseFloat(headers.get("retry-after-ms") ?? "") / 1000,
    Number.parseFloat(after),
    (Date.parse(after) - Date.now()) / 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

const isTransient = ({ status, headers }: Response) =>
  (status === 408 || status === 429 || status >= 500) && headers.get("x-should-retry") !== "false";

/**
 * Posts a request, and tries again while the server says that it is busy.
 * It returns the last refusal, without waiting, if the next try would come after `due`, a time by `performance.now()`.
 */
export async function post(url: URL, request: RequestInit & { signal: AbortSignal }, due: number): Promise<HttpReply> {
  for (let retries = 0; ; retries++) {
    const response = await fetch(url, { ...request, method: "POST", redirect: "error" });
    const httpReply = { status: response.status, body: await response.text() };
    const wait = waitAskedFor(response.headers) ?? BACKOFF[retries];
    if (!isTransient(response) || retries === MAX_RETRIES) return httpReply;
    if (wait === undefined || performance.now() + wait * 1000 >= due) return httpReply;
    await sleep(wait * 1000, undefined, { signal: request.signal });
  }
}
