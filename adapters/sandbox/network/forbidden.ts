// Recognises the gateway, its broker and the devices, under any name or address that this machine can tell is theirs.
import { coversHost, isLoopback, splitHost } from "../../../core/base/servers.ts";
import type { Endpoints } from "../../../core/protocol/credential.ts";
import type { Machine } from "./machine.ts";
import { hostAndPort, plainName, type Target, targetOfUrl } from "./target.ts";

/** Whether a target is forbidden, by its name or by any of these addresses. */
export type Forbids = (target: Target, addresses: string[]) => Promise<boolean>;

export function forbidding(hosts: string[], gateway: Endpoints, machine: Machine): Forbids {
  const http = targetOfUrl(gateway.http_url);
  // A broker's address may be written without a scheme.
  const brokers = gateway.mesh_url.split(",").map((url) => targetOfUrl(url.trim().replace(/^(\w+:\/\/)?/, "nats://")));
  const entries = [
    ...[http, ...brokers].flatMap((target) => target ?? []),
    ...hosts.map(splitHost).map(({ name, port }) => ({
      // The list comes from the gateway's config, so its loopback is the gateway's machine, which may not be this one.
      name: isLoopback(name) && http ? http.name : (plainName(name) ?? name),
      port: port === undefined ? undefined : Number(port),
    })),
  ];

  return async (target, addresses) => {
    const names = entries.filter(({ port = target.port }) => port === target.port).map(({ name }) => name);
    if (names.some((name) => coversHost(hostAndPort({ ...target, name }), hostAndPort(target)))) return true;
    if (addresses.length === 0) return false;
    const places = await Promise.all(names.map(machine.placesOf));
    return addresses.map(machine.placeOf).some((place) => places.some((forbidden) => forbidden.has(place)));
  };
}
