// Keeps other sites' pages out: by their origin, and by the name under which a rebound address would reach us.
import { hostname } from "node:os";
import type { FastifyRequest } from "fastify";
import { SkillguardError } from "../../core/base/errors.ts";
import { show } from "../../core/base/text.ts";
import { isLoopback } from "../../core/config/listen.ts";

const hostIn = (url: string) => (URL.canParse(url) ? new URL(url) : undefined);

function isOurs(name: string, { socket }: FastifyRequest, named: string[]): boolean {
  const address = name.replace(/^\[|\]$/g, "");
  const [own] = hostname().toLowerCase().split(".");
  return (
    (/^[\d.]+$|:/.test(address) && isLoopback(address)) ||
    address === socket.localAddress?.replace(/^::ffff:/, "") ||
    ["localhost", own, `${own}.local`, ...named].includes(name) ||
    (name.startsWith(`${own}.`) && name.endsWith(".ts.net"))
  );
}

export function checkOrigin(request: FastifyRequest, named: string[]): void {
  const { host = "", origin, "sec-fetch-site": site, "sec-fetch-dest": destination } = request.headers;
  const target = hostIn(`http://${host}`);
  if (!target || !isOurs(target.hostname, request, named))
    throw new SkillguardError(
      "forbidden",
      `${show(host)} is not a name of this gateway. If it should be, add it to http.hosts`,
    );

  // Following a link to a page is the one thing that another site may do.
  const isVisit = request.method === "GET" && destination === "document";
  const isForeign =
    (origin !== undefined && hostIn(origin)?.host !== host.toLowerCase()) ||
    site === "cross-site" ||
    site === "same-site";
  if (isForeign && !isVisit) throw new SkillguardError("forbidden", "requests from other sites are refused");
}

/** A reverse proxy makes everyone arrive from loopback. */
export function isLocal({ ip, headers }: FastifyRequest): boolean {
  return isLoopback(ip) && !headers["x-forwarded-for"] && !headers.forwarded;
}
