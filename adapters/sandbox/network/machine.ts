// What this machine knows of addresses: what a name resolves to, which addresses are its own, and which are nearby.
import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import type { networkInterfaces } from "node:os";
import { addRange, addressInSet, embeddedIPv4 } from "@anthropic-ai/sandbox-runtime/dist/sandbox/address.js";
import { isLoopback, isPublic } from "../../../core/base/servers.ts";
import { plainName } from "./target.ts";

export type Resolver = (name: string) => Promise<string[]>;
export type Interfaces = typeof networkInterfaces;

export const systemResolver: Resolver = async (name) =>
  (await lookup(name, { all: true })).map(({ address }) => address);

/** The place of every loopback address, and of every address on this machine's interfaces. */
export const THIS_MACHINE = "this machine";

export interface Machine {
  /** Resolves a name afresh. The list is empty if the name does not resolve. */
  addressesOf(name: string): Promise<string[]>;
  /** Returns a text that is the same for addresses which are known to lead to the same machine. */
  placeOf(address: string): string;
  /** Returns every place that a name has had. It is for the home's own names, which are few, and can be slow. */
  placesOf(name: string): Promise<ReadonlySet<string>>;
  /** Whether an address is on the internet, and not on a network that this machine is attached to. */
  isOnInternet(address: string): boolean;
}

const REMEMBER_MS = 30_000;

/** Returns the address that a connection really reaches. NAT64 and 6to4 addresses carry an IPv4 address. */
function unwrapped(address: string): string {
  const bare = address.replace(/%.*/, "");
  return isLoopback(bare) ? bare : (embeddedIPv4(bare) ?? plainName(bare) ?? bare);
}

export function createMachine(resolve: Resolver, interfaces: Interfaces): Machine {
  const known = new Map<string, { places: Promise<Set<string>>; until: number }>();
  const attached = () => Object.values(interfaces()).flatMap((addresses) => addresses ?? []);

  async function addressesOf(name: string): Promise<string[]> {
    if (isIP(name)) return [name];
    return isLoopback(name) ? ["127.0.0.1", "::1"] : resolve(name).catch(() => []);
  }

  function placeOf(given: string): string {
    const address = unwrapped(given);
    const isOwn = isLoopback(address) || attached().some((own) => unwrapped(own.address) === address);
    return isOwn ? THIS_MACHINE : address;
  }

  return {
    addressesOf,
    placeOf,

    placesOf(name) {
      const earlier = known.get(name);
      if (earlier && performance.now() < earlier.until) return earlier.places;
      // Old places are kept, so that a device stays forbidden while its name fails to resolve.
      const places = Promise.all([earlier?.places ?? [], addressesOf(name)]).then(
        ([old, addresses]) => new Set([...old, ...addresses.map(placeOf)]),
      );
      known.set(name, { places, until: performance.now() + REMEMBER_MS });
      return places;
    },

    isOnInternet(given) {
      // With IPv6, the machines of a home have addresses that look public.
      const nearby = new BlockList();
      for (const { cidr, address } of attached()) addRange(nearby, cidr ?? address);
      const address = unwrapped(given);
      return isPublic(address) && !addressInSet(nearby, address);
    },
  };
}
