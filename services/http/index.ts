// Fastify: the operations at POST /v1/<operation>, their OpenAPI file, the dashboard, health checks and metrics.
// A bearer token or a login names the caller. Past that, a request takes the same path as one over NATS.

import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import fastify, { type FastifyError, type FastifyRequest } from "fastify";
import { codeOf, type ErrorCode, messageOf, SkillguardError } from "../../core/base/errors.ts";
import { type Address, formatAddress, urlOf } from "../../core/config/listen.ts";
import type { Config } from "../../core/config/resolve.ts";
import { parseJson } from "../../core/input/json-text.ts";
import { parseAs } from "../../core/input/validate.ts";
import type { Logins } from "../../core/ports/logins.ts";
import type { Joined } from "../../core/protocol/credential.ts";
import type { Caller } from "../../core/protocol/names.ts";
import { JoinRequest } from "../../core/protocol/operations/access.ts";
import { type Dispatch, errorReply, MAX_REQUEST_BYTES, tooLarge } from "../../core/protocol/operations/wire.ts";
import { browserOf, serveDashboard } from "./routes/dashboard.ts";
import { checkDeadline } from "./deadline.ts";
import { openApi } from "./routes/openapi.ts";
import { checkOrigin, isLocal } from "./origin.ts";
import { createThrottle } from "./throttle.ts";

const STATUS: Record<ErrorCode, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
};

const MINTS = /^(credential\.|login\.link$)/;

const HEADERS = {
  "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

export interface Http {
  url: string;
  address: Address;
  /** Serves a connection that another listener has taken. */
  accept(socket: Socket): void;
  /** Serves the same on a Unix socket, until `stop`. */
  listenAt(path: string): Promise<void>;
  stop(): Promise<void>;
}

interface Backend {
  dashboardDir: string;
  logins: Logins;
  join(request: JoinRequest): Promise<Joined>;
  version: string;
  dispatch: Dispatch;
  callerOf(token: string): Caller | undefined;
  isReady(): boolean;
  renderMetrics(): Promise<string>;
}

export async function startHttp(
  { listen, hosts }: Config["http"],
  tls: { cert: string; key: string; trust: { name: string } } | undefined,
  backend: Backend,
): Promise<Http> {
  const https = tls ? { cert: tls.cert, key: tls.key } : null;
  const app = fastify({ https, bodyLimit: MAX_REQUEST_BYTES, forceCloseConnections: true, requestTimeout: 30_000 });
  const names = tls ? [...hosts, tls.trust.name] : hosts;

  app.addHook("onRequest", async (request, reply) => {
    reply.headers(HEADERS);
    if (request.url !== "/healthz" && request.url !== "/readyz") checkOrigin(request, names);
  });

  function callerOf(request: FastifyRequest): Caller {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
    const caller = token === undefined ? browserOf(request, backend.logins) : backend.callerOf(token);
    if (caller && token === undefined && MINTS.test(Object(request.params).operation ?? ""))
      throw new SkillguardError("forbidden", "a login cannot make logins or credentials; use the command line");
    if (caller) return caller;
    throw new SkillguardError(
      "unauthenticated",
      "send the token of a current credential as Authorization: Bearer <token>",
    );
  }

  // The gateway parses bodies itself, so both transports refuse the same input in the same words.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));

  app.setErrorHandler((cause: FastifyError, _request, reply) => {
    const error = translate(cause);
    if (error.code === "unauthenticated") reply.header("www-authenticate", "Bearer");
    return reply.code(STATUS[error.code]).send(errorReply(error));
  });
  app.setNotFoundHandler(() => {
    throw new SkillguardError(
      "not_found",
      "no such route; operations are POST /v1/<operation>, listed at /openapi.json",
    );
  });

  const throttle = createThrottle();
  app.post<{ Params: { operation: string }; Body?: Buffer }>(
    "/v1/:operation",
    // Once before the body is read, to spare a stranger's megabyte, and again after, in case of a revocation.
    { onRequest: async (request) => throttle.pauseFor(callerOf(request)) },
    async (request) => {
      const [caller, body] = [callerOf(request), request.body ?? new Uint8Array()];
      await checkDeadline(request, caller.id, backend.dispatch);
      return backend.dispatch(caller.id, request.params.operation, body).catch((error) => {
        if (codeOf(error) === "rate_limited") throttle.noteRefusal(caller, body.length);
        throw error;
      });
    },
  );
  app.post<{ Body?: Buffer }>("/join", { bodyLimit: 4096 }, ({ body = "" }) =>
    backend.join(parseAs(JoinRequest, parseJson(body.toString(), "the request"), "join")),
  );
  serveDashboard(app, backend.dashboardDir, backend.logins);
  app.get("/openapi.json", () => openApi(backend.version));
  app.get("/healthz", () => ({ ok: true }));
  app.get("/readyz", (_request, reply) => {
    const ready = backend.isReady();
    return reply.code(ready ? 200 : 503).send({ ready });
  });
  app.get("/metrics", async (request, reply) => {
    if (!isLocal(request) && !["viewer", "owner"].includes(callerOf(request).role)) {
      throw new SkillguardError("forbidden", "away from loopback, metrics need a viewer's token");
    }
    return reply.type("text/plain; version=0.0.4; charset=utf-8").send(await backend.renderMetrics());
  });

  await app.listen({ host: listen.host, port: listen.port }).catch((cause) => {
    const advice = "Stop what is using it, or change http.listen";
    throw new SkillguardError("invalid", `cannot listen on ${formatAddress(listen)}: ${messageOf(cause)}. ${advice}`, {
      cause,
    });
  });
  const local = createServer(app.routing);
  const address = { host: listen.host, port: (app.server.address() as AddressInfo).port };
  return {
    address,
    url: urlOf(tls ? "https" : "http", address),
    accept: (socket) => void app.server.emit("connection", socket),
    async listenAt(path) {
      rmSync(path, { force: true });
      await once(local.listen(path), "listening");
    },
    stop() {
      local.close().closeAllConnections();
      return app.close();
    },
  };
}

function translate(error: FastifyError): SkillguardError {
  if (error instanceof SkillguardError) return error;
  if (error.statusCode === 413) return tooLarge();
  return new SkillguardError((error.statusCode ?? 500) < 500 ? "invalid" : "internal", error.message);
}
