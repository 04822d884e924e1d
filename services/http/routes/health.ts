import type { FastifyPluginAsync } from "fastify";
import type { HttpDeps } from "../deps.ts";

/** The health checks give nothing away, so they answer under any host name that a probe may use. */
export const HEALTH_PATHS = ["/healthz", "/readyz"];

/**
 * Serves `/healthz`, which answers while the process lives, and `/readyz`, which says
 * whether every local part is ready.
 */
export const healthRoutes: FastifyPluginAsync<Pick<HttpDeps, "isReady">> = async (app, { isReady }) => {
  app.get("/healthz", () => ({ ok: true }));
  app.get("/readyz", (_request, reply) => {
    const ready = isReady();
    return reply.code(ready ? 200 : 503).send({ ready });
  });
};
