/**
 * Returns options that make a NATS client try to connect every `ms` milliseconds, by the monotonic clock `now`.
 * By itself the client waits on the wall clock. If that clock stepped back by a day, it would not try again for a day.
 */
export function reconnectEvery(ms: number, now: () => number) {
  let due = -Infinity;
  return {
    reconnectDelayHandler: () => -Infinity,
    reconnectToServer<Server>([server]: readonly Server[]) {
      const delay = Math.max(0, due - now());
      due = now() + delay + ms;
      return server ? { server, delay } : null;
    },
  };
}
