import type { FastifyPluginAsync, FastifyRequest } from "fastify";
import { SkillguardError } from "../../../core/base/errors.ts";
import { isLoopback } from "../../../core/config/listen.ts";
import { type AuthDeps, authenticate } from "../authenticate.ts";
import type { HttpDeps } from "../deps.ts";

/** Serves `/metrics` for Prometheus: to anyone on this machine, and from elsewhere to viewers and owners. */
export const metricsRoutes: FastifyPluginAsync<AuthDeps & Pick<HttpDeps, "renderMetrics">> = async (app, deps) => {
  app.get("/metrics", async (request, reply) => {
    if (!isLocal(request) && !["viewer", "owner"].includes(authenticate(request, deps).caller.role))
      throw new SkillguardError("forbidden", "away from loopback, metrics need a viewer's token");
    return reply.type("text/plain; version=0.0.4; charset=utf-8").send(await deps.renderMetrics());
  });
};

/** Behind a reverse proxy every request arrives from loopback, so a forwarded request does not count as local. */
function isLocal({ ip, headers }: FastifyRequest): boolean {
  return isLoopback(ip) && !headers["x-forwarded-for"] && !headers.forwarded;
}
