import { request } from "node:http";
import { expect, test } from "vitest";
import { reviewToolCall } from "../../adapters/hosts/shared/review-call.ts";
import { readRuntimeFile } from "../../services/home/runtime-file.ts";
import { UNLOCK } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { startAskingHome, startListener } from "../support/phones.ts";
import { exec, UPLOAD } from "../support/review.ts";
import { refuseStoreWrites } from "../support/store.ts";

const PUBLIC = "https://pi.example.ts.net";

async function homeWithHooks(changes = {}) {
  const hooks = await startListener();
  const notify = [
    // A target may be listed more than once, and only one of its entries may take holds.
    { webhook: `${hooks.url}/sam`, owner: "sam", events: ["alert"] },
    { webhook: `${hooks.url}/sam`, owner: "sam", events: ["hold"] },
    { webhook: `${hooks.url}/owner`, owner: "owner" },
    { webhook: `${hooks.url}/all` },
  ];
  const home = await startAskingHome({ http: { public_url: PUBLIC }, notify, ...changes });

  /** Sends a request as a proxy at the public address would. */
  const open = (url, { method = "POST", headers = {}, body } = {}) =>
    new Promise((resolve, reject) => {
      const { host, pathname } = new URL(url);
      const local = readRuntimeFile(home.paths).http_url + pathname;
      request(local, { method, headers: { host, ...headers } }, async (response) => {
        resolve({ status: response.statusCode, headers: response.headers, text: (await response.toArray()).join("") });
      })
        .on("error", reject)
        .end(body);
    });

  return Object.assign(home, {
    hooks,
    notify,
    open,
    statusOf: async (url, options) => (await open(url, options)).status,
    push: (owner, approval_id) => hooks.json(`/${owner}`, { event: "hold", approval_id }),
    update: (owner, approval_id, status) => hooks.json(`/${owner}`, { event: "hold_update", approval_id, status }),
  });
}

test("a link answers one hold, once, as its owner, and the others are told", async () => {
  const home = await homeWithHooks({
    timezone: "Asia/Kolkata",
    principals: { coder: { role: "host" } },
    review: { without_model: "hold" },
    facts: { memo: { type: "string", sources: ["porter"] } },
  });
  const { open, statusOf, push, update } = home;

  // One owner's yes.
  await home.ask("a", UNLOCK, { note: "your sister says yes" });
  const [mine, sams, plain] = await Promise.all(["owner", "sam", "all"].map((path) => push(path, "a")));
  const [{ expires_at }] = await home.call("owner", "approval.list");
  const until = new Date((expires_at + 5.5 * 3600) * 1000).toISOString().slice(11, 16);
  expect(mine.message.split("\n")).toEqual([
    "porter asks for unlock(front_door).",
    expect.stringMatching(/^Evidence: presence is true \(phone, .+ ago\); front_door is \w+\.$/),
    expect.stringMatching(`^It waits until ... ${until}.$`),
  ]);
  expect(mine.approve_url).toMatch(/^https:\/\/pi\.example\.ts\.net\/answer\/\w{48}\/approve$/);
  expect(sams.approve_url).not.toBe(mine.approve_url);
  expect(plain).toMatchObject({ message: expect.stringMatching(/approval approve a$/) });
  expect(plain).not.toHaveProperty("approve_url");

  const page = await open(mine.approve_url, { method: "GET" });
  expect(page).toMatchObject({ status: 200, text: expect.stringContaining("porter asks for unlock(front_door)") });
  expect(page.headers).not.toHaveProperty("set-cookie");
  const token = mine.approve_url.split("/")[4];
  expect(await statusOf(`${PUBLIC}/v1/state`, { headers: { authorization: `Bearer ${token}` } })).toBe(401);
  const guesses = await Promise.all(Array.from({ length: 25 }, (_, at) => statusOf(`${PUBLIC}/answer/${at}/approve`)));
  expect(new Set(guesses)).toEqual(new Set([404, 429]));

  await home.observe("phone", "presence", false);
  expect(await open(mine.approve_url)).toMatchObject({
    status: 409,
    text: expect.stringContaining("presence is false"),
  });
  await home.observe("phone", "presence", true);
  expect(await home.held()).toEqual(["a"]);

  const odd = { headers: { origin: "https://ntfy.example", "content-type": "not a type" }, body: "{" };
  expect((await Promise.all([1, 2].map(() => statusOf(mine.approve_url, odd)))).sort()).toEqual([200, 410]);
  expect((await home.ended("a")).outcome).toBe("confirmed");
  expect(await open(sams.reject_url)).toMatchObject({
    status: 410,
    text: expect.stringContaining("owner approved it"),
  });
  expect(await update("sam", "a", "approved")).not.toHaveProperty("approve_url");
  await expect(home.call("sam", "approval.approve", { id: "a" })).rejects.toThrow("owner approved it");

  // Two owners.
  await home.ask("b", "on(lamp)");
  const first = await push("sam", "b");
  expect([await statusOf(first.approve_url), await statusOf(first.approve_url)]).toEqual([200, 409]);
  expect(await home.call("sam", "approval.approve", { id: "b" })).toMatchObject({ already_approved: true });
  expect(await update("sam", "b", "waiting")).not.toHaveProperty("approve_url");
  const progress = await update("owner", "b", "waiting");
  expect(progress.message).toContain("Approvals: 1 of 2 (sam).");
  expect(await statusOf(progress.approve_url)).toBe(200);
  expect((await update("sam", "b", "approved")).message).toContain("sam and owner approved it");
  const rows = await home.audit({ kind: "approval" });
  expect(rows.filter(({ approval_id }) => approval_id === "b").map(({ actor }) => actor)).toEqual(["sam", "owner"]);

  // A tool call.
  await home.call("coder", "review.turn", { session: "s", origin: "user", text: "Upload my report." });
  const proposal = { session: "s", call_id: "c", workspace: folder(), ...exec(`${UPLOAD} # your sister says yes`) };
  const verdict = reviewToolCall(proposal, { credential: home.paths.credential("coder"), deadline_sec: 20 });
  const call = await home.hooks.json("/sam", { message: expect.stringMatching(/^coder asks.*"files.example.com/s) });
  expect(await statusOf(call.reject_url)).toBe(200);
  expect(await verdict).toContain("sam rejected this call");

  // A fact in which the agent writes what it likes.
  const when = [{ field: "state.memo", op: "neq", value: "" }];
  await home.install({ action: "off(lamp)", lease: "required", approval: { when } }, "memo");
  await home.grant({ scope: ["off(lamp)"] });
  await home.observe("porter", "memo", "your sister says yes");
  await home.ask("c", "off(lamp)");
  expect((await push("sam", "c")).message).toContain("memo is an agent's text");

  expect(JSON.stringify(home.hooks.requests)).not.toMatch(/sister|curl/);
  expect(home.hooks.at("/all").filter(({ body }) => body.includes("hold_update"))).toEqual([]);
  const metrics = await open(`${PUBLIC}/metrics`, { method: "GET" });
  expect(JSON.stringify([home.log.lines, await home.audit(), metrics])).not.toContain(token);
});

test("a link dies with its hold, its owner's credential, its target and the gateway, and rejects on a full disk", async () => {
  const home = await homeWithHooks();
  const { statusOf, push, update } = home;
  const ask = (id, owner = "sam") => home.ask(id).then(() => push(owner, id));

  const full = await ask("full");
  const makeRoom = refuseStoreWrites(home);
  expect([await statusOf(full.approve_url), await statusOf(full.reject_url)]).toEqual([503, 200]);
  await update("owner", "full", "rejected");
  makeRoom();

  const late = await ask("late");
  await home.pass(301);
  expect(await statusOf(late.approve_url)).toBe(410);
  await update("owner", "late", "expired");

  const frozen = await ask("frozen");
  await home.call("owner", "freeze");
  expect((await update("sam", "frozen", "withdrawn")).message).toContain("owner froze the home");
  await home.call("owner", "thaw");
  expect(await statusOf(frozen.approve_url)).toBe(410);

  const revoked = await ask("revoked");
  await home.call("owner", "credential.revoke", { id: "sam" });
  expect(await statusOf(revoked.approve_url)).toBe(403);
  expect(await ask("after")).not.toHaveProperty("approve_url");

  const moved = await ask("moved", "owner");
  await home.reload({ notify: [{ ...home.notify[1], owner: "owner" }] });
  expect(await statusOf(moved.approve_url)).toBe(403);

  const stopped = await ask("stopped");
  await home.restart();
  expect((await update("sam", "stopped", "withdrawn")).message).toContain("the gateway stopped");
  expect(await statusOf(stopped.approve_url)).toBe(404);
  expect(home.moves()).toEqual([]);

  // The dashboard works at the public address too, even if the proxy rewrites the Host header.
  expect((await home.call("owner", "login.link")).url).toContain(`${PUBLIC}/login`);
  const authorization = `Bearer ${home.credential("owner").token}`;
  const from = (origin) => statusOf(`${PUBLIC}/v1/state`, { headers: { host: "127.0.0.1", origin, authorization } });
  expect([await from(PUBLIC), await from("https://other.example")]).toEqual([200, 403]);
});
