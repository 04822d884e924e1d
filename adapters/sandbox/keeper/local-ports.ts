// A call's localhost is its own, so the filter never sees a call try one of the machine's ports. This finds such tries in
// the call's error messages.
import { readFileSync } from "node:fs";
import { readCredentialJson } from "../../../client/credential-file.ts";
import type { Credential } from "../../../client/index.ts";
import { isLoopback, splitHost } from "../../../core/base/servers.ts";
import type { Confinement } from "../../../core/review/confinement.ts";
import { attempt } from "../../hosts/shared/files.ts";
import type { Stop } from "./protocol.ts";

const FAILED = /refused|failed to connect|could(n't| not) connect/i;
/** As in `127.0.0.1:5432`, `localhost port 5432` and `host='localhost', port=5432`. */
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)\W{0,4}(?:port[ =])?(\d{2,5})\b/g;
/** A row of /proc/net/tcp in the state LISTEN. The port is in hexadecimal. */
const LISTENING = /^ *\d+: \w+:(\w{4}) \w+:0000 0A /gm;

/** Lists the machine's listening ports. The keeper is outside the sandbox, so these are not the conversation's. */
function machinePorts(): number[] {
  const tables = ["tcp", "tcp6"].map((name) => attempt(() => readFileSync(`/proc/net/${name}`, "latin1")) ?? "");
  return [...tables.join("").matchAll(LISTENING)].map(([, port = ""]) => Number.parseInt(port, 16));
}

export async function localPortStops(output: string, confinement: Confinement, credential: string): Promise<Stop[]> {
  const failures = output.split("\n").filter((line) => FAILED.test(line));
  const tried = failures.flatMap((line) => [...line.matchAll(LOCAL_PORT)].map(([, port]) => Number(port)));
  if (tried.length === 0) return [];

  const { http_url, mesh_url } = (await readCredentialJson(credential)) as Credential;
  const forbidden = [http_url, ...mesh_url.split(","), ...confinement.forbidden_hosts.filter(isLoopback)];
  const listening = machinePorts();
  return tried
    .filter((port) => listening.includes(port))
    .map((port) => ({
      kind: "fetch",
      target: `localhost:${port}`,
      reason: "That server runs on the machine, and the sandbox has a localhost of its own.",
      askable: !forbidden.some((server) => splitHost(server).port === String(port)),
    }));
}
