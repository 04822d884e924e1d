import { randomBytes } from "node:crypto";
import { z } from "zod";
import { sha256 } from "../../../core/base/digest.ts";
import { type Json, type JsonObject, readPath } from "../../../core/base/json.ts";
import type { DeviceOn } from "../../../core/config/devices.ts";
import { parseJson } from "../../../core/input/json-text.ts";
import { parseAs } from "../../../core/input/validate.ts";
import { type Move, NotMoved } from "../driver.ts";
import type { ConnectionContext } from "./context.ts";
import { openJsonSocket } from "./json-socket.ts";
import type { Login } from "./login.ts";
import type { Attempt } from "./stay-connected.ts";

const Challenge = z.object({
  realm: z.string(),
  nonce: z.union([z.string(), z.number()]),
  nc: z.coerce.number().default(1),
});
type Challenge = z.infer<typeof Challenge>;

/** Calls a method on the Shelly. If `move` is given, the call is that move's one write. */
export type Rpc = (method: string, params: JsonObject, move?: Move) => Promise<Json | undefined>;

/** Answers a challenge by RFC 7616 with SHA-256, in the form that Shelly carries in a frame. */
function digest({ realm, nonce, nc }: Challenge, password: string) {
  const cnonce = randomBytes(12).toString("hex");
  const parts = [sha256(`admin:${realm}:${password}`), nonce, nc, cnonce, "auth", sha256("dummy_method:dummy_uri")];
  return { realm, username: "admin", nonce, nc, cnonce, response: sha256(parts.join(":")), algorithm: "SHA-256" };
}

const GEN1 =
  "It may be a Gen1 Shelly, and this driver needs Gen2 or later. Check the URL, or drive it with the mqtt or home_assistant driver";
/** The error code for a call that ran out of time, and so may have had its effect. */
const DEADLINE_EXCEEDED = -104;

interface Listener {
  /** `isFull` is false if the status holds only what has changed. Throws if the status is malformed. */
  onStatus(components: Json | undefined, isFull: boolean): void;
  onMalformed(): void;
}

/** Opens Gen2 RPC over a WebSocket. After the first call, the Shelly also sends its changes there. */
export async function openRpc(
  attempt: Attempt,
  config: DeviceOn<"shelly">,
  context: ConnectionContext,
  login: Login,
  { onStatus, onMalformed }: Listener,
): Promise<Rpc> {
  const password = login.secret();
  const src = `skillguard-${randomBytes(6).toString("hex")}`;
  const socket = await openJsonSocket(attempt, config, context, {
    path: "/rpc",
    onMalformed,
    onFrame({ method, params }) {
      if (method === "NotifyStatus" || method === "NotifyFullStatus") onStatus(params, method === "NotifyFullStatus");
    },
    // A Gen1 with a password asks for it over HTTP. Later generations ask inside the WebSocket.
    explainStatus: (status) => (status === 404 || status === 401 ? GEN1 : undefined),
  });
  let challenge: Challenge | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  function send(method: string, params: JsonObject, move?: Move): Promise<JsonObject> {
    const auth = challenge && password && digest(challenge, password);
    if (challenge) challenge.nc++;
    move?.begin();
    return socket.request({ src, method, params, auth });
  }

  const isChallenge = (error: Json | undefined) => readPath(error, ["code"]) === 401;
  const textOf = (error: Json | undefined) => String(readPath(error, ["message"]));

  const call: Rpc = async (method, params, move) => {
    if (move) await socket.roundTrip();
    let { result, error } = await send(method, params, move);
    // A call that was challenged did not run, so answering the challenge is no retry.
    if (isChallenge(error) && password) {
      challenge = parseAs(Challenge, parseJson(textOf(error), "its challenge"), "its challenge");
      ({ result, error } = await send(method, params, move));
    }
    if (error === undefined) return result;
    if (readPath(error, ["code"]) === DEADLINE_EXCEEDED) throw new Error(`${method} timed out: ${textOf(error)}`);
    if (!isChallenge(error)) throw new NotMoved(`the Shelly refused ${method}: ${textOf(error)}`);
    const why = password ? "refused the password" : "needs a password; set password_file or password_env";
    attempt.abort(login.refuse(`it ${why}`));
    throw new NotMoved(`the Shelly ${why}`);
  };

  // Calls go one at a time, because each needs the nonce count that the previous call left.
  return (...request) => {
    const answer = queue.then(() => call(...request));
    queue = answer.catch(() => {});
    return answer;
  };
}
