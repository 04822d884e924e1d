// Stand-ins for the things that notifications are sent to.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { UNLOCK } from "./config.ts";
import { startHome } from "./home.ts";

/** A server on loopback that keeps each request. `statusFor` may return undefined, to leave a request unanswered. */
export async function startListener(statusFor = () => 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const seen = { path: request.url, headers: request.headers, body: await text(request) };
    requests.push(seen);
    const status = statusFor(seen, requests.length);
    if (status) response.writeHead(status, { "content-type": "application/json" }).end("{}");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const at = (path) => requests.filter((request) => request.path === path);
  /** Waits for the first JSON body at a path that has these fields. */
  async function json(path, fields) {
    const wanted = expect.objectContaining(fields);
    const bodies = () => at(path).map(({ body }) => JSON.parse(body));
    await expect.poll(bodies).toContainEqual(wanted);
    return bodies().find((body) => wanted.asymmetricMatch(body));
  }
  return { url: `http://127.0.0.1:${server.address().port}`, requests, at, json };
}

const PRESENT = { id: "present", field: "state.presence", op: "eq", value: true };

/** A home whose door needs one owner's approval, and whose lamp needs two. Its owners are `owner` and `sam`. */
export async function startAskingHome({ principals, ...changes }, files = {}) {
  const home = await startHome(
    { principals: { sam: { role: "owner" }, ...principals }, ...changes },
    { skills: [], files },
  );
  await home.install({
    policies: [
      { action: UNLOCK, lease: "required", guards: [PRESENT], approval: "required" },
      { action: "on(lamp)", lease: "required", approval: { count: 2 } },
    ],
  });
  await home.welcome({ scope: [UNLOCK, "on(lamp)"] });
  return Object.assign(home, {
    ask: (id, action = UNLOCK, more = {}) => home.command("porter", action, { id, wait: false, ...more }),
    held: async () => (await home.call("owner", "approval.list")).map(({ id }) => id),
  });
}
