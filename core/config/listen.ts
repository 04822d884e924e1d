import { z } from "zod";

const FORM = "must be tailscale, or an IP address and a port, such as 127.0.0.1:8470 or [::1]:8470";

export interface Address {
  host: string;
  port: number;
}

/**
 * The schema of an address to listen on. `tailscale` means loopback, and also the tailnet's address whenever there is
 * one.
 */
const listenOn = (defaultPort: number) =>
  z
    .string({ error: FORM })
    .transform((text) => {
      const [, host = "", port] =
        /^\[?(.+?)\]?:(\d{1,5})$/.exec(text === "tailscale" ? `${text}:${defaultPort}` : text) ?? [];
      const tailscale = host === "tailscale";
      return { host: tailscale || host === "localhost" ? "127.0.0.1" : host, port: Number(port), tailscale };
    })
    .refine(({ host, port }) => port <= 65535 && z.union([z.ipv4(), z.ipv6()]).safeParse(host).success, FORM)
    .prefault(`127.0.0.1:${defaultPort}`);

/** Returns the config keys that the HTTP server and the broker share. */
export function listenerKeys(defaultPort: number) {
  return { listen: listenOn(defaultPort), allow_plaintext: z.boolean().default(false) };
}

export const TlsConfig = z.strictObject({
  cert_file: z.string().min(1),
  key_file: z.string().min(1),
  /** For a certificate from an authority that machines do not trust already. */
  ca_file: z.string().min(1).optional(),
});

export function formatAddress({ host, port }: Address): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

export const isWildcard = (host: string) => host === "0.0.0.0" || host === "::";

/** Returns the URL at which a client on this machine reaches a listener. */
export function urlOf(scheme: string, { host, port }: Address): string {
  return `${scheme}://${formatAddress({ host: isWildcard(host) ? "127.0.0.1" : host, port })}`;
}

export function isLoopback(host: string): boolean {
  return /^(::ffff:)?127\./.test(host) || host === "::1";
}

/**
 * Says whether an address is in Tailscale's ranges, 100.64.0.0/10 and fd7a:115c:a1e0::/48, where WireGuard encrypts the
 * traffic.
 */
export function isTailnet(host: string): boolean {
  return /^100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\./.test(host) || /^fd7a:115c:a1e0:/i.test(host);
}

/** Says whether traffic to this address is safe from eavesdroppers without TLS. */
export const isPrivate = (host: string) => isLoopback(host) || isTailnet(host);
