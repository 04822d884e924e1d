// Connects to an allowed server: directly, or through the proxy that the user's environment names.
import { isIP, type LookupFunction, type Socket } from "node:net";
import {
  connectViaParentProxy,
  dialDirect,
  resolveParentProxy,
  selectParentProxyUrl,
  shouldBypassParentProxy,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { isLoopback } from "../../../../core/base/servers.ts";
import type { Route } from "../rules.ts";
import type { Environment } from "../user-settings.ts";

/** Returns the user's proxy for a tunnel or a plain request to this server, or undefined to go directly. */
export type UpstreamProxy = (name: string, use: "tunnel" | "request") => URL | undefined;

export function upstreamProxyIn(env: Environment): UpstreamProxy {
  // A missing value must be an empty one, or the library looks in the environment of this process.
  const setting = (name: string) => env[name] || env[name.toUpperCase()] || "";
  const proxies = resolveParentProxy({
    http: setting("http_proxy") || setting("all_proxy"),
    https: setting("https_proxy") || setting("all_proxy"),
    noProxy: setting("no_proxy"),
  });
  return (name, use) =>
    proxies && !isLoopback(name) && !shouldBypassParentProxy(proxies, name)
      ? selectParentProxyUrl(proxies, { isHttps: use === "tunnel" })
      : undefined;
}

/** Connects to one of the addresses that were judged. */
export async function connectDirectly({ target, addresses }: Route): Promise<Socket> {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  const [first] = all;
  if (!first) throw new Error("its name does not resolve");
  const lookup: LookupFunction = (_, options, answer) =>
    process.nextTick(() => (options.all ? answer(null, all) : answer(null, first.address, first.family)));
  const socket = await dialDirect(target.name, target.port, lookup).catch((error) => {
    // When several addresses fail, Node's error has no message of its own.
    throw error instanceof AggregateError ? error.errors[0] : error;
  });
  return socket.setNoDelay();
}

/** Opens a stream to a server. The user's proxy is given the name, because its own rules and routes go by names. */
export async function connectTo(route: Route): Promise<Socket> {
  const { name, port } = route.target;
  const proxy = route.proxy(name, "tunnel");
  const socket = await (proxy ? connectViaParentProxy(proxy, name, port) : connectDirectly(route));
  return socket.on("error", () => socket.destroy());
}
