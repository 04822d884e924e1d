// Decides whether a confined call may reach a server, and at which addresses.
import { isIP } from "node:net";
import { coversHost, isLoopback, isPublic } from "../../../core/base/servers.ts";
import type { Endpoints } from "../../../core/protocol/credential.ts";
import type { Confinement } from "../../../core/review/confinement.ts";
import type { UpstreamProxy } from "./filter/upstream.ts";
import { forbidding } from "./forbidden.ts";
import type { Machine } from "./machine.ts";
import type { Refusal } from "./refusals.ts";
import { hostAndPort, shortHost, type Target, targetOfHost, targetOfUrl } from "./target.ts";

/** Why a server is open: an owner or a yes named it, the user typed it, or it is a package registry. */
export type Grant = "named" | "typed" | "registry";

/** An allowed way to a server. */
export interface Route {
  target: Target;
  grant: Grant;
  /** The addresses that were judged. A direct connection goes to one of these, and never resolves the name again. */
  addresses: string[];
  proxy: UpstreamProxy;
}

export interface Rules {
  /** Returns the grants that cover a server's name. It resolves nothing. */
  grantsFor(target: Target): Grant[];
  judge(target: Target): Promise<Route | Refusal>;
  /** Whether a server is the gateway, its broker or a device. */
  forbids(target: Target): Promise<boolean>;
  /** By port, the open servers on this machine's loopback. Programs use no proxy for those, so each port is served inside. */
  forwarded: ReadonlyMap<number, Target>;
}

interface Sources {
  confinement: Confinement;
  gateway: Endpoints;
  registries: string[];
  machine: Machine;
  proxy: UpstreamProxy;
}

const REFUSALS = {
  unlisted: { askable: true, why: "is not among the servers that this call may reach." },
  private: { askable: true, why: "leads to this machine or to a private network, which needs the user's approval." },
  upload: { askable: true, why: "is open as a package registry, for downloads only." },
  forbidden: {
    askable: false,
    why: "is Skillguard's gateway, its broker or a device, which no call may reach. To work a device, use skillguard send.",
  },
  linkLocal: {
    askable: false,
    why: "leads to a link-local address, where cloud machines keep their credentials. If that is meant, use the address.",
  },
  disguised: {
    askable: false,
    why: "is open, but the connection did not name it in its TLS greeting. Put the server's own name in the URL.",
  },
};

export function refuse(target: Target, cause: keyof typeof REFUSALS): Refusal {
  const { askable, why } = REFUSALS[cause];
  return { kind: "fetch", target: shortHost(target), reason: `${shortHost(target)} ${why}`, askable };
}

const LINK_LOCAL = /^(169\.254\.|fe[89ab][\da-f]:)/;

export function createRules({ confinement, gateway, registries, machine, proxy }: Sources): Rules {
  const remotes = (confinement.widened?.git_remotes ?? []).flatMap((url) => targetOfUrl(url) ?? []);
  const open: [Grant, string[]][] = [
    ["named", [...confinement.named_hosts, ...remotes.map(hostAndPort)]],
    ["typed", confinement.public_hosts],
    ["registry", confinement.registries ? registries : []],
  ];
  const isForbidden = forbidding(confinement.forbidden_hosts, gateway, machine);

  const grantsFor = (target: Target) =>
    open.filter(([, hosts]) => hosts.some((host) => coversHost(host, hostAndPort(target)))).map(([grant]) => grant);

  async function judge(target: Target): Promise<Route | Refusal> {
    const { name } = target;
    const grants = grantsFor(target);
    // A name that is not open is never looked up, because the lookup itself would carry data to its name server.
    const addresses = grants.length > 0 || isIP(name) || isLoopback(name) ? await machine.addressesOf(name) : [];
    if (await isForbidden(target, addresses)) return refuse(target, "forbidden");
    if (grants.length === 0) return refuse(target, "unlisted");

    // A name that does not resolve here may still be known to the user's proxy.
    const looksPublic = addresses.length > 0 ? addresses.every(machine.isOnInternet) : isPublic(name);
    const grant = grants.find((grant) => grant !== "typed" || looksPublic);
    if (!grant) return refuse(target, "private");

    // Whoever owns a public name chooses its addresses, and the user who approved the name did not see them.
    const isLinkLocal = addresses.some((address) => LINK_LOCAL.test(machine.placeOf(address)));
    if (isLinkLocal && !isIP(name) && isPublic(name)) return refuse(target, "linkLocal");
    return { target, grant, addresses, proxy };
  }

  const onLoopback = open
    .flatMap(([grant, hosts]) => (grant === "typed" ? [] : hosts))
    .flatMap((host) => targetOfHost(host) ?? [])
    .filter(({ name }) => isLoopback(name));

  return {
    grantsFor,
    judge,
    forbids: async (target) => isForbidden(target, await machine.addressesOf(target.name)),
    // Where two servers share a port, the first has the wider grant.
    forwarded: new Map(onLoopback.toReversed().map((target) => [target.port, target])),
  };
}
