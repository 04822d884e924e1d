// Opens the loopback ports on which the network filter serves a conversation's calls.
import type { Network } from "../network/index.ts";
import type { Enclosure } from "../platform.ts";

/**
 * Returns a function that makes sure that some ports are open. The first of them is the filter's, which every call needs.
 * Any other may be taken by the agent's own server. It is then left to that server, and tried again for the next call.
 */
export function openPorts(enclosure: Enclosure, network: Network): (ports: number[]) => Promise<unknown> {
  const opening = new Map<number, Promise<void>>();

  function open(port: number): Promise<void> {
    const attempt = opening.get(port) ?? enclosure.listen(port).then((server) => network.serve(port, server));
    opening.set(port, attempt);
    attempt.catch(() => opening.delete(port));
    return attempt;
  }

  return (ports) => {
    const [filter, ...others] = ports.map(open);
    return Promise.all([filter, Promise.allSettled(others)]);
  };
}
