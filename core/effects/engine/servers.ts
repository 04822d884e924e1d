// Names the server in an address that may have holes.
import { hostOf } from "../../base/servers.ts";
import type { Details } from "../effect.ts";
import { isExact, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "./pattern.ts";

const HOLES = UNKNOWN_SEGMENT + UNKNOWN_TEXT;
const UNKNOWN_PORT = new RegExp(`:\\d*[${HOLES}][^@]*$`);
const AUTHORITY = /^([a-z][a-z\d+.-]*:\/\/)?([^/?#]*)/i;

/** Returns the host that an address leads to. If only its port is unknown, the host has none. */
export function serverIn(address: string): string | undefined {
  const [, scheme = "", authority = ""] = AUTHORITY.exec(address) ?? [];
  const server = authority.slice(authority.lastIndexOf("@") + 1).replace(UNKNOWN_PORT, "");
  return isExact(server) ? hostOf(scheme + server) : undefined;
}

/** Returns the details of an effect that reaches these addresses. It names no host unless it can name them all. */
export function reaching(...addresses: string[]): Details {
  const hosts = addresses.flatMap((address) => serverIn(address) ?? []);
  return hosts.length > 0 && hosts.length === addresses.length ? { hosts: [...new Set(hosts)] } : {};
}

/** The public registries that a confined call can download from. */
const REGISTRIES =
  /^(pypi\.org|files\.pythonhosted\.org|registry\.(npmjs\.org|yarnpkg\.com)|proxy\.golang\.org|(index|static)\.crates\.io)$/;

/** Returns the details of a plain download from these addresses. */
export function fromSource(...addresses: string[]): Details {
  const details = reaching(...addresses);
  return details.hosts?.every((host) => REGISTRIES.test(host)) ? { ...details, fromRegistry: true } : details;
}
