// The dashboard's files, and the way in and out.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Logins } from "../../../core/ports/logins.ts";
import type { Caller } from "../../../core/protocol/names.ts";

const FILES = { "/": ["index.html", "text/html"], "/app.js": ["app.js", "text/javascript"] } as const;
const PUBLIC_FILES = { "/app.css": ["app.css", "text/css"], "/icon.svg": ["icon.svg", "image/svg+xml"] } as const;

/** With the port in its name, so that two homes on one machine do not sign each other out. */
const cookieName = ({ socket }: FastifyRequest) => `skillguard_${socket.localPort}`;

function cookieOf(request: FastifyRequest): string {
  const pairs = request.headers.cookie?.split(/; */).map((pair) => pair.split("=")) ?? [];
  return pairs.find(([name]) => name === cookieName(request))?.[1] ?? "";
}

function setCookie(reply: FastifyReply, value: string, lifetime: number): FastifyReply {
  const { protocol, headers } = reply.request;
  const secure = protocol === "https" || headers["x-forwarded-proto"] === "https" ? "; Secure" : "";
  return reply.header(
    "set-cookie",
    `${cookieName(reply.request)}=${value}; Path=/; Max-Age=${lifetime}; HttpOnly; SameSite=Lax${secure}`,
  );
}

/** Who is signed in, if the request has both of a login's secrets. No other header proves anything. */
export function browserOf(request: FastifyRequest, logins: Logins): Caller | undefined {
  const login = logins.find(cookieOf(request));
  return login?.hasKey(String(request.headers["skillguard-key"])) ? login.caller : undefined;
}

export function serveDashboard(app: FastifyInstance, dir: string, logins: Logins): void {
  const send = async (reply: FastifyReply, [file, type]: readonly [string, string]) =>
    reply.type(`${type}; charset=utf-8`).send(await readFile(join(dir, file)));
  const turnAway = (reply: FastifyReply) => send(reply.code(401), ["signed-out.html", "text/html"]);

  for (const [path, file] of Object.entries(PUBLIC_FILES)) app.get(path, (_, reply) => send(reply, file));
  for (const [path, file] of Object.entries(FILES))
    app.get(path, (request, reply) => (logins.find(cookieOf(request)) ? send(reply, file) : turnAway(reply)));

  app.get<{ Querystring: { code?: unknown } }>("/login", { exposeHeadRoute: false }, (request, reply) => {
    const login = logins.begin(String(request.query.code));
    if (!login && logins.find(cookieOf(request))) return reply.redirect("/", 303);
    return login ? setCookie(reply, login.cookie, login.lifetime).redirect(`/#key=${login.key}`, 303) : turnAway(reply);
  });

  app.post("/logout", (request, reply) => {
    const caller = browserOf(request, logins);
    if (caller) logins.end(cookieOf(request), caller);
    return setCookie(reply, "", 0).send({});
  });
}
