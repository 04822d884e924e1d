// Where a home can be reached: its two listeners, and their twins on the tailnet.
import { connect, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { type Address, formatAddress, isLoopback, isWildcard } from "../../core/config/listen.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Tls } from "../home/tls.ts";
import type { Http } from "../http/index.ts";
import type { Mesh } from "../mesh/index.ts";
import { isSafe } from "../mesh/versions.ts";
import { listenOnTailnet, tailnetAddresses } from "../system/tailnet.ts";

/** nats-server has one listener, and would have to restart to move it. So the tailnet's bytes are passed on to loopback. */
const relayTo = (address: Address) => (socket: Socket) =>
  void pipeline(socket, connect({ ...address, noDelay: true }), socket, () => socket.destroy());

/** Returns the way to stop. */
export function openTailnet(config: Config, http: Http, mesh: Mesh, log: Log): () => void {
  const stops: (() => void)[] = [];
  if (config.http.listen.tailscale) stops.push(listenOnTailnet(http.address.port, http.accept, log));
  if (config.mesh.listen.tailscale && mesh.address && isSafe(mesh.version))
    stops.push(listenOnTailnet(mesh.address.port, relayTo(mesh.address), log));
  return () => {
    for (const stop of stops) stop();
  };
}

/** The HTTP address to give to a person or another host. */
export function publicUrl({ http: { listen, hosts } }: Config, { address, url }: Http, tls: Tls | undefined): string {
  const [tailnet] = listen.tailscale ? tailnetAddresses() : [];
  const isShared = tailnet !== undefined || !isLoopback(address.host);
  const host = (isShared && tls?.trust.name) || (isWildcard(address.host) ? hosts[0] : tailnet);
  return host ? `${new URL(url).protocol}//${formatAddress({ host, port: address.port })}` : url;
}
