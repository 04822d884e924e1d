import { createServer, type Server, type Socket } from "node:net";
import { networkInterfaces } from "node:os";
import { messageOf } from "../../core/base/errors.ts";
import { formatAddress, isTailnet } from "../../core/config/listen.ts";
import type { Log } from "../../core/ports/log.ts";

const POLL_MS = 2000;
/** Interfaces that are never the tailnet. Internet providers use Tailscale's address range too, with no encryption. */
const PHYSICAL_INTERFACE = /^(eth|en|wl|ww|ppp|usb|br|bond)/;

/** Returns this machine's tailnet addresses, IPv4 first. */
export function tailnetAddresses(): string[] {
  return Object.entries(networkInterfaces())
    .flatMap(([name, addresses = []]) => (PHYSICAL_INTERFACE.test(name) ? [] : addresses.map(({ address }) => address)))
    .filter(isTailnet)
    .sort();
}

/**
 * Accepts connections on each tailnet address for as long as the machine has that address.
 * Returns a function that stops.
 */
export function listenOnTailnet(port: number, accept: (socket: Socket) => void, log: Log): () => void {
  const servers = new Map<string, Server>();
  const sockets = new Set<Socket>();
  const warnedAbout = new Set<string>();

  function bind(host: string): Server {
    const address = formatAddress({ host, port });
    return createServer({ noDelay: true, keepAlive: true }, (socket) => accept(track(socket)))
      .on("listening", () => log.info({ event: "tailnet_bound", address }, `listening on the tailnet at ${address}`))
      .on("error", (error) => {
        servers.delete(host);
        if (!warnedAbout.has(host))
          log.warn({ event: "tailnet_failed", address }, `cannot listen on ${address} yet: ${messageOf(error)}`);
        warnedAbout.add(host);
      })
      .listen(port, host);
  }

  function track(socket: Socket): Socket {
    sockets.add(socket);
    return socket.on("close", () => sockets.delete(socket));
  }

  function listenOnlyOn(addresses: string[]): void {
    for (const [host, server] of servers) if (!addresses.includes(host) && servers.delete(host)) server.close();
    for (const host of addresses) if (!servers.has(host)) servers.set(host, bind(host));
  }

  listenOnlyOn(tailnetAddresses());
  if (servers.size === 0)
    log.warn({ event: "tailnet_waiting", port }, `port ${port} is on loopback only until Tailscale is up`);
  const timer = setInterval(() => listenOnlyOn(tailnetAddresses()), POLL_MS);
  return () => {
    clearInterval(timer);
    listenOnlyOn([]);
    for (const socket of sockets) socket.destroy();
  };
}
