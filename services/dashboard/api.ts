// Calls the gateway's operations over HTTP, as whoever is signed in.
import type { Input, OperationName, Output } from "../../core/protocol/operations/index.ts";

const KEY = "skillguard-key";

/** How long after a tap the gateway may still act on it, unless the tap makes the home safer. */
export const DEADLINE_MS = 10_000;
/** How long the answer to a request that met its deadline may take to come back. */
const ANSWER_MS = 5000;

/** The gateway's time less the page's monotonic time, in seconds. The phone's own clock may be wrong, so it is not used. */
let clockOffset = 0;

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Moves the login's key from the address bar, where a login link leaves it, into local storage. */
export function saveLoginKey(): void {
  const [, key] = /^#key=(.+)$/.exec(location.hash) ?? [];
  if (!key) return;
  localStorage.setItem(KEY, key);
  history.replaceState(null, "", "/");
}

function post(path: string, input: object, signal?: AbortSignal, moreHeaders = {}): Promise<Response> {
  const headers = { "skillguard-key": localStorage.getItem(KEY) ?? "", ...moreHeaders };
  return fetch(path, { method: "POST", headers, body: JSON.stringify(input), signal });
}

export async function signOut(): Promise<void> {
  await post("/logout", {});
  localStorage.removeItem(KEY);
  location.reload();
}

/** Calls an operation, and throws its error message if it fails. If the login has ended, this signs out. */
export async function call<Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
  signal?: AbortSignal,
  headers?: Record<string, string>,
): Promise<Output<Name>> {
  const response = await post(`/v1/${operation}`, input, signal, headers).catch(() => {
    throw new Error("The gateway did not answer. Once it is back, check what happened and try again.");
  });
  if (response.status === 401) await signOut();
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

/** Calls `hello`, and sets `gatewayNow` by it. The answer's time in transit makes deadlines earlier, and never later. */
export async function hello(signal: AbortSignal): Promise<Output<"hello">> {
  const me = await call("hello", {}, signal);
  clockOffset = me.now - performance.now() / 1000;
  return me;
}

/** The time on the gateway's clock, in epoch seconds. */
export const gatewayNow = () => performance.now() / 1000 + clockOffset;

/** The deadline of a request that is sent now, on the gateway's clock. */
export const nextDeadline = () => gatewayNow() + DEADLINE_MS / 1000;

/** A signal that gives up on a request with a deadline, once the gateway can no longer act on the request. */
export const deadlineSignal = () => AbortSignal.timeout(DEADLINE_MS + ANSWER_MS);

/** Calls an operation that permits more. The gateway refuses the call if it arrives late. */
export function callWithDeadline<Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  return call(operation, input, deadlineSignal(), { "skillguard-deadline": String(nextDeadline()) });
}
