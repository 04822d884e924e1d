import type { FastifyPluginAsync, FastifyRequest } from "fastify";
import { codeOf, SkillguardError } from "../../../core/base/errors.ts";
import { regionReportIn } from "../../../core/devices/owntracks.ts";
import { parseJson } from "../../../core/input/json-text.ts";
import type { Caller } from "../../../core/protocol/names.ts";
import type { HttpDeps } from "../deps.ts";
import { createThrottle } from "../throttle.ts";

function refuseWrongUrl(): never {
  const advice = "OwnTracks must POST to /owntracks/<fact>/<region>, such as /owntracks/alex_near/Home";
  throw new SkillguardError("not_found", `no such route; ${advice}`);
}

/**
 * Takes the messages of the OwnTracks app in its HTTP mode, at `POST /owntracks/<fact>/<region>`.
 * A message that says whether the phone is in the region becomes an `observe` of the fact, dated by the phone.
 */
export const ownTracksRoutes: FastifyPluginAsync<Pick<HttpDeps, "callerOf" | "dispatch">> = async (app, deps) => {
  const throttle = createThrottle();

  /** The app can send a token only as the password of Basic authentication. The token alone says who is speaking. */
  function authenticate({ headers }: FastifyRequest): Caller {
    const [, encoded = ""] = /^Basic +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
    const [, token] = /^[^:]*:(\S+)/.exec(Buffer.from(encoded, "base64").toString()) ?? [];
    const caller = token === undefined ? undefined : deps.callerOf(token);
    if (caller) return caller;
    const advice =
      "in OwnTracks, give the phone's id as the user name, and the token of its credential as the password";
    throw new SkillguardError("unauthenticated", advice);
  }

  app.register(async (scope) => scope.setNotFoundHandler(refuseWrongUrl), { prefix: "/owntracks" });

  app.post<{ Params: { fact: string; region: string }; Body?: Buffer }>(
    "/owntracks/:fact/:region",
    // Authenticates before the body is read, and again after, as the route of the operations does.
    { onRequest: async (request) => throttle.pauseFor(authenticate(request)) },
    async (request) => {
      const caller = authenticate(request);
      const { fact, region } = request.params;
      const text = request.body?.toString() ?? "";
      // The Android app repeats a refused message for ever, and holds back all later ones. So a message that is of no
      // use here is accepted, even an empty one.
      const report = text === "" ? undefined : regionReportIn(parseJson(text, "the OwnTracks message"), region);
      if (report) {
        const body = Buffer.from(JSON.stringify({ fact, value: report.isInside, observed_at: report.at ?? null }));
        await deps.dispatch({ principal: caller.id, via: "token" }, "observe", body).catch((error) => {
          if (codeOf(error) === "rate_limited") throttle.noteRefusal(caller, text.length);
          throw error;
        });
      }
      // The app reads the answer as a list of messages for itself.
      return [];
    },
  );
};
