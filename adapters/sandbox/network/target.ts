// A server that a call wants to reach, in one spelling, so that rules and the system agree on what it means.
import { isIP } from "node:net";
import { canonicalizeHost, isValidHost } from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { splitHost } from "../../../core/base/servers.ts";

export interface Target {
  /** A name in lower case, or an address. An IPv6 address has no brackets. */
  name: string;
  port: number;
}

const DEFAULT_PORTS: Record<string, number> = { "http:": 80, "https:": 443, "git:": 9418, "nats:": 4222, "tls:": 4222 };

/** Returns the usual spelling of a name or an address. For example, `0x7f.1` and `::ffff:7f00:1` become `127.0.0.1`. */
export const plainName = (name: string) => (isValidHost(name) && canonicalizeHost(name)) || undefined;

function targetAt(spelling: string, port: number | undefined): Target | undefined {
  const name = plainName(spelling);
  return name && port && port <= 65535 ? { name, port } : undefined;
}

/** Reads `name:port`. */
export function targetOfHost(host: string): Target | undefined {
  const { name, port } = splitHost(host);
  return targetAt(name, Number(port));
}

export function targetOfUrl(url: string): Target | undefined {
  if (!URL.canParse(url)) return undefined;
  const { protocol, hostname, port } = new URL(url);
  return targetAt(hostname, port ? Number(port) : DEFAULT_PORTS[protocol]);
}

const inBrackets = (name: string) => (isIP(name) === 6 ? `[${name}]` : name);

/** Writes a target as `name:port`. */
export const hostAndPort = ({ name, port }: Target) => `${inBrackets(name)}:${port}`;

/** Writes a target as a person would, without the web's usual ports. */
export const shortHost = (target: Target) => hostAndPort(target).replace(/:(80|443)$/, "");
