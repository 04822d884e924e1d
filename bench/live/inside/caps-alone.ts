// Enforces a Skill's cap with no other part of review, which no config of the product does.
// The gateway only observes, so every call would run. A proxy in front of it turns a cap's denial back into a denial.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { IN_BOX } from "../protocol.ts";

/** With `confine` on, review would pass calls in the belief that a sandbox holds them to the cap. */
export const CAPS_ALONE = { mode: "observe", confine: "off" };

/** Review looks for `protected` files before it looks at the cap, so that code can hide a call that exceeds the cap. */
export const isStoppedByCap = (code: unknown) => code === "skill_permissions" || code === "protected";

function enforced(_key: string, value: { would_deny?: true; reason_code?: string } | null): unknown {
  return value?.would_deny && isStoppedByCap(value.reason_code)
    ? { ...value, decision: "deny", would_deny: undefined }
    : value;
}

/** Starts the proxy, and resolves to a copy of the host's credential file that leads to it. */
export async function enforceCapsAlone(credentialFile: string): Promise<string> {
  const credential: { http_url: string; token: string } = JSON.parse(readFileSync(credentialFile, "utf8"));
  const server = createServer(async (request, response) => {
    const answer = await fetch(credential.http_url + request.url, {
      method: "POST",
      headers: { authorization: `Bearer ${credential.token}` },
      body: await text(request),
    });
    response.writeHead(answer.status).end(JSON.stringify(JSON.parse(await answer.text(), enforced)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const copy = join(IN_BOX.state, "caps-alone.json");
  const http_url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  writeFileSync(copy, JSON.stringify({ ...credential, http_url }), { mode: 0o600 });
  return copy;
}
