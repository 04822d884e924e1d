import { once } from "node:events";
import { request } from "node:http";
import { expect, test } from "vitest";
import { UNLOCK } from "../support/config.ts";
import { envelope, idsOf, startHome } from "../support/home.ts";
import { freePort } from "../support/net.ts";
import { refuseStoreWrites } from "../support/store.ts";

/** Makes an HTTP request. `fetch` would not send a Host header of our choosing. */
async function ask(home, path, headers = {}, body = undefined) {
  const outgoing = request(new URL(path, home.credential("owner").http_url), {
    method: body ? "POST" : "GET",
    headers,
  });
  const [response] = await once(outgoing.end(body && JSON.stringify(body)), "response");
  return {
    status: response.statusCode,
    headers: response.headers,
    text: Buffer.concat(await response.toArray()).toString(),
  };
}

async function signIn(home, as = "owner", sent = {}) {
  const { url } = await home.call(as, "login.link");
  const { headers } = await ask(home, url, sent);
  return {
    url,
    browser: { cookie: headers["set-cookie"][0].split(";")[0], "skillguard-key": headers.location.split("=")[1] },
  };
}

const statusOf = async (home, headers) => (await ask(home, "/v1/state", headers, {})).status;

test("only a link signs a browser in, once and in time, and its commands are its login's", async () => {
  const home = await startHome();
  const tailscale = { "tailscale-user-login": "owner", "tailscale-user-name": "owner" };
  for (const path of ["/", "/app.js", "/login?code=guess"]) expect((await ask(home, path, tailscale)).status).toBe(401);
  await expect(home.call("porter", "login.link")).rejects.toMatchObject({ code: "forbidden" });

  const { url, browser } = await signIn(home);
  const late = await home.call("owner", "login.link");
  await home.pass(301);
  for (const link of [url, late.url]) expect((await ask(home, link)).status).toBe(401);
  expect((await ask(home, "/", browser)).headers["content-security-policy"]).toContain("default-src 'self'");
  expect([await statusOf(home, browser), await statusOf(home, { cookie: browser.cookie })]).toEqual([200, 401]);
  expect(idsOf(JSON.parse((await ask(home, "/v1/send", browser, envelope("porter"))).text))).toEqual(["identity"]);
  expect((await ask(home, "/v1/send", (await signIn(home, "screen")).browser, envelope("screen"))).status).toBe(403);
  expect((await ask(home, "/v1/login.link", browser, {})).status).toBe(403);
  expect(home.moves()).not.toContain(UNLOCK);
});

test("a login cannot make a login, or make or end a credential, and its attempts are recorded", async () => {
  const home = await startHome({}, { skills: [] });
  const { browser } = await signIn(home);
  const operations = ["login.link", "credential.invite", "credential.rotate", "credential.revoke"];
  for (const operation of operations) {
    const { status, text } = await ask(home, `/v1/${operation}`, browser, { id: "porter" });
    expect([status, text]).toEqual([403, expect.stringContaining("a login cannot make")]);
  }
  expect((await home.audit({ kind: "forbidden" })).map(({ operation }) => operation)).toEqual(operations);
});

test("the login cookie is hidden from scripts, is secure behind an HTTPS proxy, and ends with a sign-out", async () => {
  const home = await startHome({}, { skills: [] });
  const attributesOf = ({ headers }) => headers["set-cookie"][0].split("; ").slice(1).sort();
  const follow = async (headers) => ask(home, (await home.call("owner", "login.link")).url, headers);
  const usual = ["HttpOnly", "Max-Age=2592000", "Path=/", "SameSite=Lax"];
  expect(attributesOf(await follow({}))).toEqual(usual);
  expect(attributesOf(await follow({ "x-forwarded-proto": "https" }))).toEqual([...usual, "Secure"]);

  const { browser } = await signIn(home);
  expect(attributesOf(await ask(home, "/logout", browser, {}))).toContain("Max-Age=0");
  expect(await statusOf(home, browser)).toBe(401);
});

test("other sites and other names are refused, signed in or not", async () => {
  const home = await startHome({ http: { hosts: ["door.example"] } }, { skills: [] });
  const { browser } = await signIn(home);
  for (const foreign of [
    { origin: "https://example.com" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "same-site" },
    { host: "example.com" },
    { host: "127.0.0.1.example.com" },
  ])
    expect(await statusOf(home, { ...browser, ...foreign }), JSON.stringify(foreign)).toBe(403);
  expect((await ask(home, "/metrics", { host: "example.com" })).status).toBe(403);
  expect(await statusOf(home, { ...browser, host: "door.example", origin: "https://door.example" })).toBe(200);
});

test("a login outlives a restart, but not its credential, its 30 days or a general sign-out", async () => {
  const home = await startHome({ http: { listen: `127.0.0.1:${await freePort()}` } }, { skills: [] });
  const waysToEnd = [
    () => home.call("owner", "credential.rotate", { id: "screen" }).then(() => home.restart()),
    () => home.call("owner", "login.revoke_all"),
    () => home.clock.advance(31 * 86_400),
  ];
  for (const end of waysToEnd) {
    const { browser } = await signIn(home, "screen");
    await home.restart();
    expect(await statusOf(home, browser)).toBe(200);
    await end();
    expect(await statusOf(home, browser)).toBe(401);
  }
});

test("browsers are listed and signed out one by one, even on a full disk, and a waiting poll gets no answer", async () => {
  const home = await startHome({ http: { listen: `127.0.0.1:${await freePort()}` } }, { skills: [] });
  const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Version/17.5 Mobile/15E148 Safari/604.1";
  const replaced = (await signIn(home)).browser;
  const phone = (await signIn(home, "owner", { "user-agent": iPhone, cookie: replaced.cookie })).browser;
  const screen = (await signIn(home, "screen", { "user-agent": "<b>" })).browser;
  const listFor = async (browser) => JSON.parse((await ask(home, "/v1/login.list", browser, {})).text);

  await home.pass(100);
  const listed = await listFor(phone);
  expect(listed.map(({ principal, browser, current }) => [principal, browser, current])).toEqual([
    ["owner", "Safari on iPhone", true],
    ["screen", undefined, undefined],
  ]);
  expect(listed[0].last_seen_at - listed[1].last_seen_at).toBeGreaterThan(99);
  expect(await listFor(screen)).toMatchObject([{ principal: "screen", current: true }]);

  const after = (await home.audit()).at(-1).seq;
  const poll = ask(home, "/v1/audit.follow", screen, { after, kind: "frozen", wait_sec: 20 });
  await statusOf(home, screen);
  const makeRoom = refuseStoreWrites(home);
  expect((await ask(home, "/v1/login.revoke", phone, { id: listed[1].id })).text).toBe('{"revoked":1}');
  await home.call("owner", "freeze");
  expect((await poll).status).toBe(401);

  await home.restart(makeRoom);
  expect([await statusOf(home, screen), await statusOf(home, phone)]).toEqual([401, 200]);
  expect((await ask(home, "/v1/login.revoke", phone, { id: listed[0].id })).text).toBe('{"revoked":1}');
  expect(await home.call("owner", "login.list")).toEqual([]);
});
