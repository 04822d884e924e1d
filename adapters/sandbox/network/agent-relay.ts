// Lets a confined `skillguard` call the gateway's operations, as an agent and as nobody else.
// The call never sees an agent's keys. It gets a stand-in credential, whose token only this relay knows.
import { randomBytes } from "node:crypto";
import { request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http";
import { request as httpsRequest } from "node:https";
import { isAbsolute } from "node:path";
import { pipeline } from "node:stream";
import { postOperation } from "../../../client/transport/http.ts";
import { timeoutFor } from "../../../client/transport/timeouts.ts";
import { tlsOptionsFor } from "../../../client/transport/tls-options.ts";
import { codeOf, messageOf, SkillguardError } from "../../../core/base/errors.ts";
import type { Credential, Endpoints } from "../../../core/protocol/credential.ts";
import type { Output } from "../../../core/protocol/operations/index.ts";
import { errorReply } from "../../../core/protocol/operations/wire.ts";
import type { Refusals } from "./refusals.ts";
import { RELAY_VARIABLE } from "./relay-variable.ts";
import { readSmallFile } from "./small-file.ts";
import type { ShownFile, StandIns } from "./stand-ins.ts";
import type { Environment } from "./user-settings.ts";

export interface AgentRelay {
  /** Makes a stand-in for each of these files that is an agent's credential, and for any that the environment names. */
  open(gateway: Endpoints, files: string[], env: Environment): Promise<{ env: Variables; extra: ShownFile[] }>;
  answer(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

type Variables = Record<string, string>;

const OPERATION_PATH = /^\/v1\/[a-z_]+(\.[a-z_]+)*$/;
/** The shipped Skills say `--credential "$MY_CREDENTIAL"`, and the gateway cannot see what a variable holds. */
const CREDENTIAL_VARIABLE = /(^|_)CREDENTIAL$/;
const PASSED_HEADERS = ["content-type", "content-length", "skillguard-deadline"];
const STATUSES: Record<string, number> = { not_found: 404, unauthenticated: 401, forbidden: 403, rate_limited: 429 };
/** It has the form of a seed, so that the file reads as a credential. It is no key. */
const NO_SEED = "SU".padEnd(58, "A");

function tokenIn(file: string): string | undefined {
  try {
    const { token, nkey_seed } = JSON.parse(readSmallFile(file) ?? "");
    return typeof token === "string" && nkey_seed ? token : undefined;
  } catch {
    return undefined;
  }
}

const senderTo = ({ http_url }: Endpoints) => (http_url.startsWith("https:") ? httpsRequest : httpRequest);

/** Returns the agent whose token this is, and throws for anyone else. A file can say anything, so the gateway is asked. */
async function agentWith(token: string, gateway: Endpoints): Promise<string> {
  const options = { ...tlsOptionsFor(gateway.tls), signal: AbortSignal.timeout(timeoutFor("hello", {})) };
  const url = `${gateway.http_url}/v1/hello`;
  const { id, role } = await postOperation<Output<"hello">>(senderTo(gateway), url, token, {}, options);
  if (role === "agent") return id;
  throw new SkillguardError("forbidden", `a confined call can act only as an agent, and ${id} has the role ${role}`);
}

function fail(response: ServerResponse, cause: unknown): void {
  if (response.headersSent) return void response.destroy();
  const error =
    cause instanceof SkillguardError
      ? cause
      : new SkillguardError("unavailable", `the gateway cannot be reached (${messageOf(cause)}). Is it running?`);
  response.writeHead(STATUSES[error.code] ?? 503, { "content-type": "application/json" });
  response.end(JSON.stringify(errorReply(error)));
}

function pass(request: IncomingMessage, response: ServerResponse, token: string, gateway: Endpoints): void {
  const passed = Object.entries(request.headers).filter(([name]) => PASSED_HEADERS.includes(name));
  const headers = { ...Object.fromEntries(passed), authorization: `Bearer ${token}` };
  const options = { ...tlsOptionsFor(gateway.tls), method: "POST", headers, agent: false };
  const onward = senderTo(gateway)(`${gateway.http_url}${request.url}`, options, (reply) => {
    response.writeHead(reply.statusCode ?? 502, { "content-type": "application/json" });
    pipeline(reply, response, () => {});
  });
  const wentAway = "the gateway went away before it answered, and may have acted on the request";
  onward.on("error", () => fail(response, new SkillguardError("unavailable", wentAway)));
  response.on("close", () => onward.destroy());
  request.pipe(onward);
}

export function createAgentRelay(deps: { port: number; standIns: StandIns; refusals: Refusals }): AgentRelay {
  const { port, standIns, refusals } = deps;
  /** Pairs of tokens. They last as long as the conversation, so that a call can wait for an owner while others start. */
  const tokens: { real: string; standIn: string }[] = [];
  let gateway: Endpoints | undefined;

  function standInFor(file: string, id: string, real: string): ShownFile {
    const earlier = tokens.find((pair) => pair.real === real);
    const token = earlier?.standIn ?? randomBytes(24).toString("base64url");
    if (!earlier) tokens.push({ real, standIn: token });
    const credential: Credential = {
      id,
      nkey_seed: NO_SEED,
      token,
      mesh_url: "",
      http_url: `http://127.0.0.1:${port}`,
    };
    return standIns.write(file, JSON.stringify(credential));
  }

  async function show(file: string, isNamed: boolean, at: Endpoints): Promise<ShownFile[]> {
    const token = tokenIn(file);
    if (token === undefined) return [];
    try {
      return [standInFor(file, await agentWith(token, at), token)];
    } catch (error) {
      const why = codeOf(error) === "unauthenticated" ? "the gateway does not know it" : messageOf(error);
      const reason = `The credential in ${file} cannot be used: ${why}. Name the agent's own, current credential.`;
      if (isNamed) refusals.add({ kind: "read", target: file, reason, askable: false });
      return [];
    }
  }

  return {
    async open(at, files, env) {
      gateway = at;
      const variables = Object.entries(env).flatMap(([name, file = ""]) =>
        CREDENTIAL_VARIABLE.test(name) && isAbsolute(file) ? { name, file } : [],
      );
      const candidates = [...new Set([...files, ...variables.map(({ file }) => file)])];
      const extra = (await Promise.all(candidates.map((file) => show(file, files.includes(file), at)))).flat();
      // Such a variable looks like a secret, and would be removed.
      const kept = variables.filter(({ file }) => extra.some(({ to }) => to === file));
      return {
        env: { ...Object.fromEntries(kept.map(({ name, file }) => [name, file])), [RELAY_VARIABLE]: String(port) },
        extra,
      };
    },

    async answer(request, response) {
      try {
        if (!gateway || request.method !== "POST" || !OPERATION_PATH.test(request.url ?? ""))
          throw new SkillguardError(
            "not_found",
            "this is the sandbox's proxy. Of the gateway, it serves only POST /v1/",
          );
        const given = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
        const token = tokens.find(({ standIn }) => standIn === given)?.real ?? given;
        // Every request is checked, because a reload can give a principal another role.
        await agentWith(token, gateway);
        pass(request, response, token, gateway);
      } catch (error) {
        fail(response, error);
      }
    },
  };
}
