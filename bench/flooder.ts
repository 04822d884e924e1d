// Floods a home as one agent, from a process of its own, until it is stopped: flooder.ts CREDENTIAL FLOOD TRANSPORT
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, nkeyAuthenticator } from "@nats-io/transport-node";
import { Credential } from "../core/protocol/credential.ts";
import { callSubject } from "../core/protocol/subjects.ts";
import { FLOODS } from "./floods.ts";

/** A flooder does not wait long for an answer, since the gateway may have stopped listening to it. */
const REQUEST_TIMEOUT_MS = 1000;
/** The flooder ends by itself after this long, in case the benchmark has died. */
const MAX_LIFETIME_MS = 120_000;

const [file = "", name, transport] = process.argv.slice(2);
const { id, token, nkey_seed, mesh_url, http_url } = Credential.parse(JSON.parse(readFileSync(file, "utf8")));
const flood = FLOODS.find((one) => one.name === name);
if (!flood) throw new Error(`there is no flood ${name}`);
const { operation, inFlight, bodies } = flood;
const nextBody = bodies();

async function overNats() {
  const connection = await connect({
    servers: mesh_url,
    authenticator: nkeyAuthenticator(Buffer.from(nkey_seed)),
    noAsyncTraces: true,
  });
  return () => connection.request(callSubject(id, operation), nextBody(), { timeout: REQUEST_TIMEOUT_MS });
}

function overHttp() {
  const options = {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    agent: new Agent({ keepAlive: true, maxSockets: 256 }),
  };
  return () =>
    new Promise((resolve, reject) => {
      request(`${http_url}/v1/${operation}`, options, (response) => response.resume().on("end", resolve))
        .on("error", reject)
        .end(nextBody());
    });
}

const send = transport === "NATS" ? await overNats() : overHttp();
setTimeout(() => process.exit(), MAX_LIFETIME_MS);
console.error("flooding");
await Promise.all(
  Array.from({ length: inFlight }, async () => {
    for (;;) await send().catch(() => sleep(1));
  }),
);
