/**
 * Options that space a NATS client's attempts to connect by a monotonic clock, in milliseconds. By itself the client
 * waits on the wall clock, so after that has stepped back by a day, it would not dial again for a day.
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
