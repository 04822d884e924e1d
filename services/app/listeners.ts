// Where a home can be reached: the Unix socket and the tailnet, beside the addresses in the config.
import { connect, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { type Address, formatAddress, isLoopback, isWildcard } from "../../core/config/listen.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Home } from "../home/layout.ts";
import type { Tls } from "../home/tls.ts";
import type { Http } from "../http/index.ts";
import type { Mesh } from "../mesh/index.ts";
import { isSafeVersion } from "../mesh/versions.ts";
import { listenOnTailnet, tailnetAddresses } from "../system/tailnet.ts";

/** Systems limit the path of a Unix socket to a little over this. */
const MAX_SOCKET_PATH_BYTES = 99;

/** Serves HTTP on the home's Unix socket, if there can be one. Without it, commands connect through the broker. */
export async function openSocket({ socket }: Pick<Home, "socket">, http: Pick<Http, "listenAt">): Promise<void> {
  if (Buffer.byteLength(socket) <= MAX_SOCKET_PATH_BYTES) await http.listenAt(socket).catch(() => {});
}

/** Forwards a connection to the broker on loopback. nats-server has one listener, and would have to restart to move it. */
const relayTo = (address: Address) => (socket: Socket) =>
  void pipeline(socket, connect({ ...address, noDelay: true }), socket, () => socket.destroy());

/** Listens on the tailnet where the config asks for it, and returns the function that stops listening. */
export function openTailnet(config: Config, http: Http, mesh: Mesh, log: Log): () => void {
  const stops: (() => void)[] = [];
  if (config.http.listen.tailscale) stops.push(listenOnTailnet(http.address.port, http.accept, log));
  if (config.mesh.listen.tailscale && mesh.address && isSafeVersion(mesh.version))
    stops.push(listenOnTailnet(mesh.address.port, relayTo(mesh.address), log));
  return () => {
    for (const stop of stops) stop();
  };
}

/** Returns the HTTP address to give to a person or to another machine. */
export function publicUrl(
  { http: { listen, hosts } }: Config,
  { address, url }: Pick<Http, "address" | "url">,
  tls: Tls | undefined,
): string {
  const [tailnet] = listen.tailscale ? tailnetAddresses() : [];
  const isShared = tailnet !== undefined || !isLoopback(address.host);
  const host = (isShared && tls?.trust.name) || (isWildcard(address.host) ? hosts[0] : tailnet);
  return host ? `${new URL(url).protocol}//${formatAddress({ host, port: address.port })}` : url;
}
