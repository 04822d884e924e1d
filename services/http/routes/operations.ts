import type { FastifyPluginAsync, FastifyRequest } from "fastify";
import { codeOf, SkillguardError } from "../../../core/base/errors.ts";
import type { Instant } from "../../../core/base/time.ts";
import { type AuthDeps, authenticate } from "../authenticate.ts";
import type { HttpDeps } from "../deps.ts";
import { createThrottle } from "../throttle.ts";

/**
 * Serves every operation at `POST /v1/<operation>`.
 * Once its caller is known, a request takes the same path as over NATS.
 */
export const operationRoutes: FastifyPluginAsync<AuthDeps & Pick<HttpDeps, "dispatch">> = async (app, deps) => {
  const throttle = createThrottle();

  app.post<{ Params: { operation: string }; Body?: Buffer }>(
    "/v1/:operation",
    // Authenticates before the body is read, so that a stranger cannot make us read a megabyte.
    { onRequest: async (request) => throttle.pauseFor(authenticate(request, deps).caller) },
    async (request) => {
      // Authenticates again, because the credential may have been revoked while the body was being read.
      const { caller, via } = authenticate(request, deps);
      const origin = { principal: caller.id, via, deadline: deadlineOf(request) };
      const body = request.body ?? new Uint8Array();
      return deps.dispatch(origin, request.params.operation, body).catch((error) => {
        if (codeOf(error) === "rate_limited") throttle.noteRefusal(caller, body.length);
        throw error;
      });
    },
  );
};

/** Reads the `Skillguard-Deadline` header, if the request has one. */
function deadlineOf({ headers }: FastifyRequest): Instant | undefined {
  const header = headers["skillguard-deadline"];
  if (header === undefined) return undefined;
  if (!/^\d+(\.\d+)?$/.test(String(header)))
    throw new SkillguardError("invalid", "Skillguard-Deadline must be a time in epoch seconds, such as hello gives");
  return Number(header);
}
