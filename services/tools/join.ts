// The joining machine's side of an invitation. It makes its own keys, and sends the gateway only their verifier.

import { once } from "node:events";
import { accessSync, constants, existsSync, mkdirSync } from "node:fs";
import { request } from "node:http";
import { connect as connectTcp, type Socket } from "node:net";
import { dirname, resolve } from "node:path";
import { connect as connectTls } from "node:tls";
import { readCredential } from "../../client/credential.ts";
import { connect } from "../../client/index.ts";
import { nkeyFrom } from "../../client/transport/nkey.ts";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import { parseAs } from "../../core/input/validate.ts";
import { Joined } from "../../core/protocol/credential.ts";
import { outputOf } from "../../core/protocol/operations/wire.ts";
import { newSecrets, verifierOf, writeCredential } from "../home/keyring.ts";

const TIMEOUT_MS = 60_000;

/** Opens a connection. The invitation pins the certificate, since this machine has had no way to learn who signed it. */
async function openSocket(url: URL, pin: string | undefined, signal: AbortSignal): Promise<Socket> {
  const isSecure = url.protocol === "https:";
  const address = {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || (isSecure ? 443 : 80)),
    signal,
  };
  if (!isSecure) return connectTcp(address);
  const socket = connectTls({ ...address, rejectUnauthorized: !pin });
  await once(socket, "secureConnect");
  if (!pin || socket.getPeerCertificate().fingerprint256.replaceAll(":", "") === pin) return socket;
  socket.destroy();
  throw new Error("its certificate is not the one in the invitation");
}

async function post(url: URL, pin: string | undefined, body: object): Promise<unknown> {
  try {
    const socket = await openSocket(url, pin, AbortSignal.timeout(TIMEOUT_MS));
    const outgoing = request({
      method: "POST",
      path: url.pathname,
      headers: { host: url.host },
      createConnection: () => socket,
    });
    const [response] = await once(outgoing.end(JSON.stringify(body)), "response");
    return JSON.parse(Buffer.concat(await response.toArray()).toString());
  } catch (cause) {
    throw new SkillguardError("unavailable", `no answer from the gateway at ${url.origin}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** Checks that the credential can be written, before the invitation is used up. */
function checkWritable(file: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    accessSync(dirname(file), constants.W_OK);
  } catch (cause) {
    throw new SkillguardError("invalid", `cannot write ${file}: ${messageOf(cause)}`, { cause });
  }
}

export interface JoinResult {
  id: string;
  /** The credential file that was written, and whether it replaced an earlier one. */
  file: string;
  replaced: boolean;
  /** Why the new credential could not connect to the broker, if it could not. It still works over HTTP. */
  brokerError: string | undefined;
}

/** Redeems an invitation's link, and writes the new credential to `out`, or by default to `<id>.json`. */
export async function acceptInvitation(link: string, out: string | undefined): Promise<JoinResult> {
  const url = URL.canParse(link) ? new URL(link) : undefined;
  const [code, pin] = url?.hash.slice(1).split(".") ?? [];
  if (!url || !code)
    throw new SkillguardError("invalid", "give the whole link that skillguard invite printed, in quotes");
  checkWritable(resolve(out ?? "credential.json"));
  // This throws unless the file is a credential, so that no other file is overwritten.
  if (out !== undefined && existsSync(out)) await readCredential(out);

  const secrets = newSecrets();
  const signature = nkeyFrom(secrets.nkey_seed).signatureOf(code);
  const reply = await post(url, pin, { code, signature, ...verifierOf(secrets) });

  const { id, mesh_url, mesh_is_beside, tls } = parseAs(Joined, outputOf(reply), "the gateway's answer");
  // The gateway's own broker is at whatever address this machine reached the gateway at.
  const besideGateway = mesh_url.replace(/\/\/.*:/, `//${url.hostname}:`);
  const file = resolve(out ?? `${id}.json`);
  const replaced = existsSync(file);
  writeCredential(file, {
    id,
    ...secrets,
    mesh_url: mesh_is_beside ? besideGateway : mesh_url,
    http_url: url.origin,
    tls,
  });
  const brokerError = await connect({ credential: file, reconnect: false }).then(
    (client) => client.close().then(() => undefined),
    messageOf,
  );
  return { id, file, replaced, brokerError };
}
