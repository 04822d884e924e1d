import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scriptedModel } from "../fakes/model.ts";
import { commandsOn, doctorOn, skillguard } from "../support/cli.ts";
import { ADAPTER_AWAY, configWith, UNLOCK } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { idsOf, startHome } from "../support/home.ts";
import { startBroker } from "../support/mqtt.ts";

test("a backup of a running home restores frozen, and revives no lease, command, login or credential", async () => {
  const home = await startHome(ADAPTER_AWAY, { files: { "mqtt.password": "secret" } });
  const run = commandsOn(home.paths.dir);
  const file = join(folder(), "home.backup");
  await home.welcome();
  await home.command("porter", UNLOCK, { id: "pending", wait: false });
  await fetch((await home.call("owner", "login.link")).url, { redirect: "manual" });
  await skillguard(
    "join",
    (await home.call("owner", "credential.invite", { id: "butler" })).url,
    "--out",
    join(folder(), "c"),
  );
  const old = home.credential("porter");
  expect((await run("backup", file)).code).toBe(0);
  expect(readFileSync(file).includes(old.nkey_seed)).toBe(false);
  expect((await run("restore", file, "--force")).json.error.message).toContain("already running");

  await home.call("owner", "skill.remove", { name: "relay" });
  await home.restart(async () => {
    expect((await run("restore", file)).json.error.message).toContain("--force");
    expect((await run("restore", home.paths.config, "--force")).json.error.message).toContain("not a whole");
    expect(existsSync(join((await run("restore", file, "--force")).json.set_aside, "data/skillguard.db"))).toBe(true);
  });
  await home.startAdapter();

  await home.observe("phone", "presence", true);
  expect(idsOf(await home.command("porter", UNLOCK))).toEqual(["frozen", "lease"]);
  expect([(await home.ended("pending")).outcome, home.moves()]).toEqual(["expired", []]);
  expect(home.credential("porter").token).not.toBe(old.token);
  expect(existsSync(home.paths.credential("butler"))).toBe(false);
  expect(await home.call("owner", "login.revoke_all")).toEqual({ revoked: 0 });
  expect(await home.call("owner", "skill.list")).toHaveLength(2);
  expect([(await home.audit({ kind: "restored" })).length, (await home.call("owner", "audit.verify")).ok]).toEqual([
    1,
    true,
  ]);

  const elsewhere = join(folder(), "new");
  expect((await commandsOn(elsewhere)("restore", file)).code).toBe(0);
  expect(readFileSync(join(elsewhere, "mqtt.password"), "utf8")).toBe("secret");
});

/** Runs doctor on a new home, and returns its exit code and each check's status by name. */
async function doctorStatuses(changes, files = {}, prepare = () => {}) {
  const dir = folder({ "skillguard.yaml": configWith(changes), ...files });
  prepare(dir);
  const { code, ...found } = await doctorOn(dir);
  const checks = Object.values(found);
  expect(checks.filter(({ status, fix }) => status !== "ok" && !fix)).toEqual([]);
  return { code, ...Object.fromEntries(checks.map(({ name, status }) => [name, status])) };
}

test("doctor passes a sound home, and names each fault of a careless one", async () => {
  const [broker, model] = [await startBroker(), await scriptedModel()];
  const careless = {
    http: { listen: "0.0.0.0:0", allow_plaintext: true },
    mesh: { server_bin: "/nonexistent" },
    review: { model: model.config },
    adapters: { house: { mqtt: { url: broker.url } } },
  };
  const [sound, found] = await Promise.all([
    doctorStatuses({}),
    doctorStatuses(careless, { ".claude/settings.json": "{}" }, (dir) => {
      chmodSync(join(dir, "skillguard.yaml"), 0o666);
    }),
  ]);
  const names = ["file_modes", "owner_credential", "exposure", "mqtt_anonymous", "reviewer"];
  expect([sound.code, ...names.map((name) => sound[name])]).toEqual([0, "ok", "ok", "ok", "ok", "ok"]);
  expect([found.code, found.server_version, ...names.map((name) => found[name])]).toEqual([
    1,
    "fail",
    "fail",
    "warn",
    "warn",
    "fail",
    "fail",
  ]);
});
