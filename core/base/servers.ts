// The names of servers: reading one from a URL, matching it with a rule, and telling public ones from local ones.
// A host is written as `name` or `name:port`, in lower case. An IPv6 address is in brackets.
import ipaddr from "ipaddr.js";

const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
/** The short form that git and scp take: `user@name:path`. */
const SCP_FORM = /^(?:[^@/\s]+@)?([^@:/\s[\]]+|\[[^\]]+\]):(?!\d+(?:\/|$))/;
const VALID_NAME = /^([a-z\d_-]+(\.[a-z\d_-]+)*|\[[a-f\d:.]+\])$/;
/** A name with no dot, or under one of these domains, is resolved by the local network or the tailnet. */
const LOCAL_NAME = /^[^.]+$|\.(localhost|local|localdomain|lan|home|home\.arpa|internal|intranet|corp|ts\.net)$/;
const WEB_PORTS = ["80", "443"];

/** Splits a host into its name and its port. */
export function splitHost(host: string): { name: string; port?: string } {
  const [, name = host, port] = /^(.*[^:]):(\d+)$/.exec(host) ?? [];
  return { name, port };
}

/** Returns the host in a URL, in `user@name:path` or in a bare name. It is undefined if there is no valid name. */
export function hostOf(target: string): string | undefined {
  const scheme = SCHEME.exec(target)?.[0] ?? "";
  const rest = scheme ? target.slice(scheme.length) : (SCP_FORM.exec(target)?.[1] ?? target);
  // Only a web URL has its name normalised, so that 0x7f.1 reads as 127.0.0.1.
  const url = `${/^(https|wss):/i.test(scheme) ? "https" : "http"}://${rest}`;
  if (rest.startsWith("/") || !URL.canParse(url)) return undefined;
  const { hostname, port } = new URL(url);
  const name = hostname.replace(/\.$/, "");
  if (!VALID_NAME.test(name)) return undefined;
  return port ? `${name}:${port}` : name;
}

/**
 * Whether a pattern covers a host. `*.name` covers every name below that one, and a pattern with no port covers every
 * port. A host with no port stands for the web's ports.
 */
export function coversHost(pattern: string, host: string): boolean {
  const [covering, given] = [splitHost(pattern), splitHost(host)];
  const coversName = covering.name.startsWith("*.")
    ? given.name.endsWith(covering.name.slice(1))
    : given.name === covering.name;
  const ports = given.port === undefined ? WEB_PORTS : [given.port];
  return coversName && (covering.port === undefined || ports.includes(covering.port));
}

/** Returns the kind of range that a host's address lies in, or undefined if the host is a name. It takes bare IPv6 too. */
function rangeOf(host: string): string | undefined {
  const address = ipaddr.IPv6.isValid(host) ? host : splitHost(host).name.replace(/^\[|\]$/g, "");
  // The library refuses a name by throwing an error, which is slow. An address starts with a digit or has a colon.
  return /^\d|:/.test(address) && ipaddr.isValid(address) ? ipaddr.process(address).range() : undefined;
}

/** Whether a name or an address means the machine itself. */
export function isLoopback(host: string): boolean {
  const range = rangeOf(host);
  return range ? range === "loopback" || range === "unspecified" : /(^|\.)localhost$/.test(splitHost(host).name);
}

/** Whether an address is on the public internet. For a name, this only says that it does not look local. */
export function isPublic(host: string): boolean {
  const range = rangeOf(host);
  return range ? range === "unicast" : !LOCAL_NAME.test(splitHost(host).name);
}
