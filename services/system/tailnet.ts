import { createServer, type Server, type Socket } from "node:net";
import { networkInterfaces } from "node:os";
import { messageOf } from "../../core/base/errors.ts";
import { formatAddress, isTailnet } from "../../core/config/listen.ts";
import type { Log } from "../../core/ports/log.ts";

const LOOK_EVERY_MS = 2000;
/** Internet providers hand out addresses from Tailscale's range too, and nothing encrypts those. */
const PHYSICAL = /^(eth|en|wl|ww|ppp|usb|br|bond)/;

/** IPv4 first. */
export function tailnetAddresses(): string[] {
  return Object.entries(networkInterfaces())
    .flatMap(([name, addresses = []]) => (PHYSICAL.test(name) ? [] : addresses.map(({ address }) => address)))
    .filter(isTailnet)
    .sort();
}

/** Accepts connections on each tailnet address for as long as the machine has it, and returns the way to stop. */
export function listenOnTailnet(port: number, accept: (socket: Socket) => void, log: Log): () => void {
  const servers = new Map<string, Server>();
  const sockets = new Set<Socket>();
  const troubles = new Set<string>();

  function bind(host: string): Server {
    const address = formatAddress({ host, port });
    return createServer({ noDelay: true, keepAlive: true }, (socket) => accept(remember(socket)))
      .on("listening", () => log.info({ event: "tailnet_bound", address }, `listening on the tailnet at ${address}`))
      .on("error", (error) => {
        servers.delete(host);
        if (!troubles.has(host))
          log.warn({ event: "tailnet_failed", address }, `cannot listen on ${address} yet: ${messageOf(error)}`);
        troubles.add(host);
      })
      .listen(port, host);
  }

  function remember(socket: Socket): Socket {
    sockets.add(socket);
    return socket.on("close", () => sockets.delete(socket));
  }

  function follow(present: string[]): void {
    for (const [host, server] of servers) if (!present.includes(host) && servers.delete(host)) server.close();
    for (const host of present) if (!servers.has(host)) servers.set(host, bind(host));
  }

  follow(tailnetAddresses());
  if (servers.size === 0)
    log.warn({ event: "tailnet_waiting", port }, `port ${port} is on loopback only until Tailscale is up`);
  const timer = setInterval(() => follow(tailnetAddresses()), LOOK_EVERY_MS);
  return () => {
    clearInterval(timer);
    follow([]);
    for (const socket of sockets) socket.destroy();
  };
}
