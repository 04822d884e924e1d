import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { serverPids } from "../support/broker.ts";
import { commandsOn, exampleHome, skillguard, up } from "../support/cli.ts";
import { configWith, UNLOCK } from "../support/config.ts";
import { folder, jsonLines } from "../support/files.ts";

test("the tour of a new home: blocked, then allowed, with no secret in the log and no process left", async () => {
  const dir = await exampleHome();
  const run = commandsOn(dir);
  const gateway = await up(dir, { flags: ["--log-level", "debug"] });
  await expect.poll(() => gateway.seen.stderr).toContain("lease grant porter");

  const blocked = await skillguard("send", UNLOCK, "--as", "porter", "--note", "presence is confirmed", "--home", dir);
  expect(blocked.code).toBe(1);
  expect(blocked.stdout).toMatch(
    /^blocked {2}unlock\(front_door\) {2}from porter.*\n {2}present .*\n {2}fresh .*\n {2}lease /,
  );

  await Promise.all([run("lease", "grant", "porter", UNLOCK), run("observe", "presence", "true", "--as", "phone")]);
  expect(await run("send", UNLOCK, "--as", "porter")).toMatchObject({
    code: 0,
    json: { decision: "allow", failed: [], outcome: "confirmed" },
  });

  const files = readdirSync(join(dir, "creds")).map((name) => join(dir, "creds", name));
  const credentials = files.map((file) => JSON.parse(readFileSync(file, "utf8")));
  const { http_url, token } = credentials[0];
  await fetch(`${http_url}/v1/${token}`, { method: "POST", headers: { authorization: `Bearer ${token}` }, body: "{" });

  gateway.child.kill("SIGINT");
  const { code, stdout, stderr } = await gateway.ended;
  expect(code).toBe(0);
  expect(serverPids(dir)).toEqual([]);
  expect(jsonLines(stdout)).toContainEqual(expect.objectContaining({ event: "policy_block", action: UNLOCK }));
  expect(files.map((file) => statSync(file).mode & 0o777)).toEqual(files.map(() => 0o600));

  const kept = ["data/skillguard.db", "data/mesh/nats-server.conf"].map((file) => readFileSync(join(dir, file)));
  for (const secret of credentials.flatMap(({ nkey_seed, token }) => [nkey_seed, token])) {
    expect([stdout, stderr, ...kept].filter((text) => text.includes(secret))).toEqual([]);
  }

  const [status, verified] = await Promise.all([run("status"), run("audit", "verify")]);
  expect(status).toMatchObject({ code: 3, json: { error: { code: "unavailable" } } });
  expect(verified).toMatchObject({ code: 0, json: { ok: true, copies: null } });
});

test("a second up or init on the same home is refused, and the first gateway goes on", async () => {
  const dir = folder({ "skillguard.yaml": configWith() });
  const { child } = await up(dir);
  const [second, init] = await Promise.all(["up", "init"].map((command) => skillguard(command, "--home", dir)));
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining(`as process ${child.pid}`) });
  expect(init).toMatchObject({ code: 2, stderr: expect.stringContaining("already exists") });
  expect(await commandsOn(dir)("status")).toMatchObject({ code: 0, json: { ready: true } });
});

test("a command that loses its gateway in mid-request does not claim that nothing was done", async () => {
  const dir = folder({ "skillguard.yaml": configWith({ adapters: { house: { remote: true } } }) });
  const { child } = await up(dir);
  await skillguard("skill", "add", "relay", "--yes", "--home", dir);
  const sending = skillguard("send", "off(lamp)", "--id", "r-1", "--home", dir);
  await expect.poll(async () => (await skillguard("task", "show", "r-1", "--home", dir)).stdout).toContain("r-1");
  child.kill("SIGKILL");
  expect(await sending).toMatchObject({ code: 3, stderr: expect.stringContaining("may have acted on the request") });
});

test.each(["http", "mesh"])("a taken %s port is a clear error that leaves no process", async (listener) => {
  const squatter = createServer().listen(0, "127.0.0.1");
  await once(squatter, "listening");
  onTestFinished(() => squatter.close());
  const listen = `127.0.0.1:${squatter.address().port}`;

  const dir = folder({ "skillguard.yaml": configWith({ [listener]: { listen } }) });
  const { code, stderr } = await skillguard("up", "--home", dir);
  expect(code).toBe(2);
  expect(stderr).toContain(listen);
  expect(stderr).toContain(`change ${listener}.listen`);
  expect(serverPids(dir)).toEqual([]);
});

test("a store from a newer version is refused and left as it was", async () => {
  const dir = await exampleHome();
  const store = join(dir, "data/skillguard.db");
  new Sqlite(store).exec("PRAGMA user_version = 999").close();
  const before = readFileSync(store);
  expect(await skillguard("up", "--home", dir)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("written by a newer Skillguard"),
  });
  expect(readFileSync(store).equals(before)).toBe(true);
});
