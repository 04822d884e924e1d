// Calls the gateway's operations over HTTP, as whoever is signed in.
import type { Input, OperationName, Output } from "../../core/protocol/operations/index.ts";

const KEY = "skillguard-key";

/** How long after a tap the gateway may still act on it, unless the tap makes the home safer. */
export const DEADLINE_MS = 10_000;
/** How long the answer to a request that met its deadline may take to come back. */
const ANSWER_MS = 5000;

/** How long any other request may take, beyond the time that it asks the gateway to wait. */
const TIMEOUT_MS = 8000;

/** The gateway's time less the page's monotonic time, in seconds. The phone's own clock may be wrong, so it is not used. */
let clockOffset = 0;

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Moves the login's key from the address bar, where a login link leaves it, into local storage. */
export function saveLoginKey(): void {
  const [, key] = /^#key=(.+)$/.exec(location.hash) ?? [];
  if (!key) return;
  localStorage.setItem(KEY, key);
  history.replaceState(null, "", "./");
}

/** The header that carries the login's key. Every request to the gateway needs it. */
export const loginHeader = () => ({ "skillguard-key": localStorage.getItem(KEY) ?? "" });

function post(path: string, input: object, signal: AbortSignal, moreHeaders = {}): Promise<Response> {
  const headers = { ...loginHeader(), ...moreHeaders };
  return fetch(path, { method: "POST", headers, body: JSON.stringify(input), signal });
}

export async function signOut(): Promise<void> {
  await post("logout", {}, AbortSignal.timeout(TIMEOUT_MS));
  localStorage.removeItem(KEY);
  location.reload();
}

/** A request that got no answer from the gateway. The gateway may have acted on it all the same. */
export class NoAnswer extends Error {
  constructor(status?: number) {
    super(`The gateway did not answer${status ? ` (HTTP ${status} from a proxy)` : ""}.`);
  }
}

/**
 * Calls an operation, and throws an error with a message for a person if it fails. Every call has a timeout.
 * If the login has ended, this signs out.
 */
export async function call<Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
  signal?: AbortSignal,
  headers?: Record<string, string>,
): Promise<Output<Name>> {
  const { wait_sec = 0, deadline = headers?.["skillguard-deadline"] } = input as {
    wait_sec?: number;
    deadline?: number;
  };
  const timeout = AbortSignal.timeout(deadline ? DEADLINE_MS + ANSWER_MS : wait_sec * 1000 + TIMEOUT_MS);
  const either = signal ? AbortSignal.any([signal, timeout]) : timeout;
  const response = await post(`v1/${operation}`, input, either, headers).catch(() => undefined);
  const reply = await response?.json().catch(() => undefined);
  if (response?.ok && reply !== undefined) return reply;
  // A proxy answers in its own words when the gateway is down.
  if (typeof reply?.error?.message !== "string") throw new NoAnswer(response?.ok ? undefined : response?.status);
  if (response?.status === 401) await signOut();
  throw new Error(reply.error.message);
}

/** Calls `hello`, and sets `gatewayNow` by it. The answer's time in transit makes deadlines earlier, and never later. */
export async function hello(signal?: AbortSignal): Promise<Output<"hello">> {
  const me = await call("hello", {}, signal);
  clockOffset = me.now - performance.now() / 1000;
  return me;
}

/** The time on the gateway's clock, in epoch seconds. */
export const gatewayNow = () => performance.now() / 1000 + clockOffset;

/** The deadline of a request that is sent now, on the gateway's clock. */
export const nextDeadline = () => gatewayNow() + DEADLINE_MS / 1000;

/** Calls an operation that permits more. The gateway refuses the call if it arrives late. */
export function callWithDeadline<Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  return call(operation, input, undefined, { "skillguard-deadline": String(nextDeadline()) });
}
