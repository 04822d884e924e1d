import type { FastifyPluginAsync } from "fastify";
import { parseJson } from "../../../core/input/json-text.ts";
import { parseAs } from "../../../core/input/validate.ts";
import { JoinRequest } from "../../../core/protocol/operations/access.ts";
import type { HttpDeps } from "../deps.ts";

/**
 * Serves `POST /join`, where another machine redeems an invitation.
 * It needs no credential, so the body is kept small.
 */
export const joinRoutes: FastifyPluginAsync<Pick<HttpDeps, "join">> = async (app, { join }) => {
  app.post<{ Body?: Buffer }>("/join", { bodyLimit: 4096 }, ({ body = "" }) =>
    join(parseAs(JoinRequest, parseJson(body.toString(), "the request"), "join")),
  );
};
