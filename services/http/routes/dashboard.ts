import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { FastifyPluginAsync, FastifyReply, FastifyRequest } from "fastify";
import type { HttpDeps } from "../deps.ts";
import { loginCookieOf, setLoginCookie, signedInCaller } from "../login-cookie.ts";

interface StaticFile {
  name: string;
  type: string;
}

const PRIVATE_FILES: Record<string, StaticFile> = {
  "/": { name: "index.html", type: "text/html" },
  "/app.js": { name: "app.js", type: "text/javascript" },
};
/** The signed-out page needs these too, and a phone fetches the manifest and the icons without the cookie. */
const PUBLIC_FILES: Record<string, StaticFile> = {
  "/app.css": { name: "app.css", type: "text/css" },
  "/icon.svg": { name: "icon.svg", type: "image/svg+xml" },
  "/sign-in.js": { name: "sign-in.js", type: "text/javascript" },
  "/manifest.webmanifest": { name: "manifest.webmanifest", type: "application/manifest+json" },
  "/icon-180.png": { name: "icon-180.png", type: "image/png" },
  "/icon-192.png": { name: "icon-192.png", type: "image/png" },
  "/icon-512.png": { name: "icon-512.png", type: "image/png" },
};
const SIGNED_OUT_PAGE: StaticFile = { name: "signed-out.html", type: "text/html" };

/** Serves the dashboard's files, and signs browsers in and out. */
export const dashboardRoutes: FastifyPluginAsync<Pick<HttpDeps, "dashboardDir" | "logins">> = async (app, deps) => {
  const { dashboardDir, logins } = deps;
  const send = async (reply: FastifyReply, { name, type }: StaticFile) =>
    reply
      .type(type.startsWith("text/") ? `${type}; charset=utf-8` : type)
      .send(await readFile(join(dashboardDir, name)));
  const sendSignedOut = (reply: FastifyReply) => send(reply.code(401), SIGNED_OUT_PAGE);
  // A browser that loads a page cannot add the header with the login's second secret, so the cookie must do.
  const hasLoginCookie = (request: FastifyRequest) => logins.find(loginCookieOf(request)) !== undefined;

  for (const [path, file] of Object.entries(PUBLIC_FILES)) app.get(path, (_request, reply) => send(reply, file));
  for (const [path, file] of Object.entries(PRIVATE_FILES))
    app.get(path, (request, reply) => (hasLoginCookie(request) ? send(reply, file) : sendSignedOut(reply)));

  // A link works once, so a HEAD request must not use it up.
  app.get<{ Querystring: { code?: unknown } }>("/login", { exposeHeadRoute: false }, (request, reply) => {
    // The page comes here when its key is missing or refused. The cookie may still be good, as in an app on iOS.
    if (request.query.code === undefined) return sendSignedOut(reply);
    const login = logins.begin(String(request.query.code), {
      userAgent: request.headers["user-agent"],
      replaces: loginCookieOf(request),
    });
    if (login) return setLoginCookie(reply, login.cookie, login.lifetime).redirect(`./#key=${login.key}`, 303);
    return hasLoginCookie(request) ? reply.redirect("./", 303) : sendSignedOut(reply);
  });

  app.post("/logout", (request, reply) => {
    const caller = signedInCaller(request, logins);
    if (caller) logins.end(loginCookieOf(request), caller);
    return setLoginCookie(reply, "", 0).send({});
  });
};
