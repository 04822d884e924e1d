import { AuthorizationError, connect, type Msg, type NatsConnection, RequestError } from "@nats-io/transport-node";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import { readPath } from "../../core/base/json.ts";
import type { Credential } from "../../core/protocol/credential.ts";
import type { Call, OperationName } from "../../core/protocol/operations/index.ts";
import { MAX_REQUEST_BYTES, outputOf, tooLarge } from "../../core/protocol/operations/wire.ts";
import { callSubject } from "../../core/protocol/subjects.ts";
import { watchConnection } from "./connection-state.ts";
import { nkeyFrom } from "./nkey.ts";
import { reconnectEvery } from "./reconnect-options.ts";
import { BASE_TIMEOUT, timeoutFor } from "./timeouts.ts";
import { tlsOptionsFor } from "./tls-options.ts";

export interface NatsTransport {
  connection: NatsConnection;
  call: Call;
  /** Resolves when the connection has ended for good: with the reason, unless we closed it ourselves. */
  closed: Promise<SkillguardError | undefined>;
}

/** Connects to the broker as one principal, and calls operations as NATS requests. */
export async function openNatsTransport(
  { id, nkey_seed, tls }: Credential,
  url: string,
  reconnect: boolean,
): Promise<NatsTransport> {
  /** Whether the last answer was a refusal by the rate limit, which would explain a silence after it. */
  let wasRateLimited = false;

  /** Turns an error of the NATS client into one that says what happened to the gateway or the credential. */
  function explain(cause: unknown): SkillguardError {
    if (cause instanceof AuthorizationError) {
      return new SkillguardError(
        "unauthenticated",
        `the credential of ${id} is not accepted; it may have been revoked or replaced`,
        { cause },
      );
    }
    const detail =
      cause instanceof RequestError && cause.isNoResponders()
        ? "it is starting or stopping"
        : messageOf(cause).replace(/.*undefined error/, "the connection was closed");
    const flood = wasRateLimited ? `. It may have stopped listening to ${id}, which is far over its rate limit` : "";
    return new SkillguardError("unavailable", `no answer from the gateway at ${url}: ${detail}${flood}`, { cause });
  }

  const connection = await connect({
    servers: url.split(","),
    tls: url.startsWith("tls:") ? (tlsOptionsFor(tls) ?? {}) : undefined,
    name: id,
    authenticator: (nonce) => nkeyFrom(nkey_seed).authenticator(nonce),
    timeout: BASE_TIMEOUT * 1000,
    reconnect,
    maxReconnectAttempts: -1,
    ...reconnectEvery(250, () => performance.now()),
    pingInterval: 10_000,
    noAsyncTraces: true,
  }).catch((cause) => {
    throw explain(cause);
  });

  /** The function that rejects each request that is waiting for its answer. */
  const pending = new Set<(cause: unknown) => void>();
  const isConnected = watchConnection(connection, {
    // The answer to a request cannot come over a connection that has ended.
    onDisconnect() {
      for (const fail of pending) fail("the connection was lost");
    },
  });

  async function call(operation: OperationName, input: object = {}): Promise<unknown> {
    const body = encode(input);
    if (body.length > MAX_REQUEST_BYTES) throw tooLarge();
    // A request that waited for the connection to return would arrive stale.
    if (!isConnected()) throw explain("the connection is down");

    const response = await new Promise<Msg>((resolve, reject) => {
      const fail = (cause: unknown) => reject(explain(cause));
      pending.add(fail);
      void connection
        .request(callSubject(id, operation), body, { timeout: timeoutFor(operation, input) })
        .then(resolve, fail)
        .then(() => pending.delete(fail));
    });
    const reply = response.json();
    wasRateLimited = readPath(reply, ["error", "code"]) === "rate_limited";
    return outputOf(reply);
  }

  return {
    connection,
    call: call as Call,
    closed: connection.closed().then((cause) => (cause ? explain(cause) : undefined)),
  };
}

function encode(input: object): Buffer {
  try {
    return Buffer.from(JSON.stringify(input));
  } catch (cause) {
    throw new SkillguardError("invalid", `the request cannot be written as JSON: ${messageOf(cause)}`, { cause });
  }
}
