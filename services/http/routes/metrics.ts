import type { FastifyPluginAsync, FastifyRequest } from "fastify";
import { SkillguardError } from "../../../core/base/errors.ts";
import { isLoopback } from "../../../core/config/listen.ts";
import { type AuthDeps, authenticate } from "../authenticate.ts";
import type { HttpDeps } from "../deps.ts";

type Deps = AuthDeps & Pick<HttpDeps, "renderMetrics" | "hidesAnything">;

/** An agent with `sees` may well run on this machine. */
const WHILE_HIDING =
  "metrics name every device, so they need a viewer's token while an agent has sees. " +
  "Add a principal with role: viewer, and give Prometheus its token in authorization.credentials_file";

/** Serves `/metrics` for Prometheus: to viewers and owners, and to anyone on this machine unless an agent has `sees`. */
export const metricsRoutes: FastifyPluginAsync<Deps> = async (app, deps) => {
  function whyTokenIsNeeded(request: FastifyRequest): string | undefined {
    if (!isLocal(request)) return "away from loopback, metrics need a viewer's token";
    return deps.hidesAnything() ? WHILE_HIDING : undefined;
  }

  app.get("/metrics", async (request, reply) => {
    const why = whyTokenIsNeeded(request);
    if (why && !["viewer", "owner"].includes(authenticate(request, deps, why).caller.role))
      throw new SkillguardError("forbidden", why);
    return reply.type("text/plain; version=0.0.4; charset=utf-8").send(await deps.renderMetrics());
  });
};

/** Behind a reverse proxy every request arrives from loopback, so a forwarded request does not count as local. */
function isLocal({ ip, headers }: FastifyRequest): boolean {
  return isLoopback(ip) && !headers["x-forwarded-for"] && !headers.forwarded;
}
