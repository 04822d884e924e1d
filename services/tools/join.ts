// The other host's side of an invitation. It makes its own keys, and sends only what recognises them.

import { once } from "node:events";
import { accessSync, constants, existsSync, mkdirSync } from "node:fs";
import { request } from "node:http";
import { connect as connectPlainly, type Socket } from "node:net";
import { dirname, resolve } from "node:path";
import { connect as connectSecurely } from "node:tls";
import { readCredential } from "../../client/credential.ts";
import { connect } from "../../client/index.ts";
import { nkeyFrom } from "../../client/transport/nkey.ts";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import { parseAs } from "../../core/input/validate.ts";
import { Joined } from "../../core/protocol/credential.ts";
import { outputOf } from "../../core/protocol/operations/wire.ts";
import { type Answer, warn } from "../cli/output.ts";
import { newSecrets, verifierOf, writeCredential } from "../home/keyring.ts";

const PATIENCE_MS = 60_000;

/** The invitation pins the certificate, since this host has had no way to learn who signed it. */
async function dial(url: URL, pin: string | undefined, signal: AbortSignal): Promise<Socket> {
  const isSecure = url.protocol === "https:";
  const address = {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || (isSecure ? 443 : 80)),
    signal,
  };
  if (!isSecure) return connectPlainly(address);
  const socket = connectSecurely({ ...address, rejectUnauthorized: !pin });
  await once(socket, "secureConnect");
  if (!pin || socket.getPeerCertificate().fingerprint256.replaceAll(":", "") === pin) return socket;
  socket.destroy();
  throw new Error("its certificate is not the one in the invitation");
}

async function post(url: URL, pin: string | undefined, body: object): Promise<unknown> {
  try {
    const socket = await dial(url, pin, AbortSignal.timeout(PATIENCE_MS));
    const asking = request({
      method: "POST",
      path: url.pathname,
      headers: { host: url.host },
      createConnection: () => socket,
    });
    const [response] = await once(asking.end(JSON.stringify(body)), "response");
    return JSON.parse(Buffer.concat(await response.toArray()).toString());
  } catch (cause) {
    throw new SkillguardError("unavailable", `no answer from the gateway at ${url.origin}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** Before the invitation is spent. */
function checkWritable(file: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    accessSync(dirname(file), constants.W_OK);
  } catch (cause) {
    throw new SkillguardError("invalid", `cannot write ${file}: ${messageOf(cause)}`, { cause });
  }
}

export async function join(link: string, out: string | undefined): Promise<Answer> {
  const url = URL.canParse(link) ? new URL(link) : undefined;
  const [code, pin] = url?.hash.slice(1).split(".") ?? [];
  if (!url || !code)
    throw new SkillguardError("invalid", "give the whole link that skillguard invite printed, in quotes");
  checkWritable(resolve(out ?? "credential.json"));
  // Only an earlier credential is ever replaced.
  if (out !== undefined && existsSync(out)) await readCredential(out);

  const secrets = newSecrets();
  const signature = nkeyFrom(secrets.nkey_seed).signatureOf(code);
  const reply = await post(url, pin, { code, signature, ...verifierOf(secrets) });

  const { id, mesh_url, mesh_is_beside, tls } = parseAs(Joined, outputOf(reply), "the gateway's answer");
  const beside = mesh_url.replace(/\/\/.*:/, `//${url.hostname}:`);
  const file = resolve(out ?? `${id}.json`);
  const replaced = existsSync(file);
  writeCredential(file, { id, ...secrets, mesh_url: mesh_is_beside ? beside : mesh_url, http_url: url.origin, tls });
  await connect({ credential: file, reconnect: false }).then(
    (client) => client.close(),
    (error) =>
      warn(`Only HTTP works so far: ${messageOf(error)}. See mesh.listen on the gateway, and skillguard doctor there.`),
  );
  return {
    json: { id, file },
    lines: [
      `Joined as ${id}, and ${replaced ? "replaced" : "wrote"} ${file}.`,
      `Try: skillguard status --credential ${file}`,
    ],
  };
}
