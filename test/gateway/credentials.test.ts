import { existsSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { loadConfig } from "../../core/config/load.ts";
import { ADAPTER_AWAY, configWith, UNLOCK } from "../support/config.ts";
import { startHome } from "../support/home.ts";
import { invite, joinAt, works } from "../support/joining.ts";

test("another machine joins once, with keys that the gateway never sees, and the old credential ends", async () => {
  const home = await startHome();
  const old = home.credential("porter");
  const url = await invite(home, "porter");
  const { file, code } = await joinAt(url);
  expect([code, statSync(file).mode & 0o777, (await joinAt(url)).code]).toEqual([0, 0o600, 3]);
  expect([await works(file), await works(old), existsSync(home.paths.credential("porter"))]).toEqual([
    true,
    false,
    false,
  ]);

  await home.restart();
  const joined = JSON.parse(readFileSync(file, "utf8"));
  expect(await works({ ...joined, mesh_url: home.credential("owner").mesh_url })).toBe(true);
  for (const secret of [joined.nkey_seed, joined.token])
    expect(readFileSync(home.paths.store).includes(secret)).toBe(false);
});

test("an invitation expires or is revoked, and cannot replace keys that this machine needs", async () => {
  const home = await startHome({}, { skills: [] });
  const [late, revoked] = [await invite(home, "porter", { duration_sec: 10 }), await invite(home, "butler")];
  await home.pass(11);
  await home.call("owner", "credential.revoke", { id: "butler" });
  for (const url of [late, revoked]) expect((await joinAt(url)).stderr).toContain("has been used or has expired");
  for (const id of ["owner", "house", "nobody"])
    await expect(invite(home, id)).rejects.toMatchObject({ code: "invalid" });
});

test("a revocation ends queued commands, and lasts until the credential is rotated", async () => {
  const home = await startHome(ADAPTER_AWAY);
  const old = home.credential("porter");
  await home.welcome();
  const { id } = await home.command("porter", UNLOCK, { wait: false });
  await home.call("owner", "credential.revoke", { id: "porter" });
  expect((await home.ended(id)).outcome).toBe("expired");
  await home.reload();
  const overHttp = await fetch(`${old.http_url}/v1/hello`, {
    method: "POST",
    headers: { authorization: `Bearer ${old.token}` },
  });
  expect([await works(old), overHttp.status, existsSync(home.paths.credential("porter"))]).toEqual([false, 401, false]);

  const { file } = await home.call("owner", "credential.rotate", { id: "porter" });
  expect([await works(file), await works(old)]).toEqual([true, false]);
});

test.each([
  { http: { listen: "0.0.0.0:1" } },
  { mesh: { listen: "192.168.1.2:1" } },
  { mesh: { url: "nats://10.0.0.2" } },
])("another network needs TLS or an opt-out: %j", (changes) => {
  const load = (config) => () => loadConfig(JSON.stringify(configWith(config)), "config");
  const [name] = Object.keys(changes);
  expect(load(changes)).toThrow("allow_plaintext");
  expect(load({ [name]: { ...changes[name], allow_plaintext: true } })).not.toThrow();
});
