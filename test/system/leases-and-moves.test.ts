import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, commandsOn, launch, up } from "../support/cli.ts";
import { devices, simulated, UNLOCK } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { idsOf, startHome } from "../support/home.ts";

test("a lease on a group covers the members of that day", async () => {
  const lights = Array.from({ length: 200 }, (_, index) => `light_${index}`);
  const config = devices(Object.fromEntries(lights.map((id) => [id, simulated("relay")])));
  config.adapters.house.remote = true;
  const home = await startHome({ ...config, groups: { lights: lights.slice(1) } }, { skills: [] });
  await home.install({ action: "on(lights)", lease: "required" });
  expect((await home.grant({ scope: ["on(lights)", "off(lights)", "on(light_7)"] })).scope).toHaveLength(398);
  await expect(home.grant({ scope: ["unlock(lights)"] })).rejects.toThrow("does not fit every member of lights");
  await expect(home.grant({ scope: ["on(ligths)"] })).rejects.toThrow('Did you mean "lights"?');

  await home.reload({ groups: { lights } });
  const obstacles = async (action) => idsOf(await home.command("porter", action, { dryRun: true }));
  expect([await obstacles("on(light_199)"), await obstacles("on(light_0)")]).toEqual([[], ["lease"]]);
});

test("a guest's stay is granted, tried, suspended, moved and revoked from the command line", async () => {
  const home = await startHome({ timezone: "Asia/Tokyo" }, { skills: [] });
  await home.install({ action: UNLOCK, lease: "required" });
  const day = `${new Date().getFullYear() + 2}-03-05`;
  const grant = [
    "lease",
    "grant",
    "porter",
    UNLOCK,
    "--from",
    `${day}T15:00`,
    "--until",
    day,
    "--home",
    home.paths.dir,
  ];
  const { stdout } = await launch([BIN, ...grant], { env: { TZ: "America/Denver" } }).ended;
  expect(stdout).toMatch(/from \d+-03-05T15:00:00\+09:00 until \d+-03-06T00:00:00\+09:00/);

  const [here, newDir, file] = [commandsOn(home.paths.dir), folder(), join(folder(), "home.move")];
  const there = commandsOn(newDir);
  const tryOn = async (run) =>
    idsOf((await run("send", UNLOCK, "--dry-run", "--agent", "porter", "--at", `${day}T23:59`)).json);
  expect(await tryOn(here)).toEqual([]);
  await here("suspend", "porter");

  await home.stop();
  expect((await here("backup", file, "--move")).code).toBe(0);
  expect((await here("up")).json.error.message).toContain("is retired");
  expect((await there("restore", file)).json.moved).toBe(true);
  const gateway = await up(newDir);
  expect(await tryOn(there)).toEqual(["suspended"]);
  await there("resume", "porter");
  expect((await there("lease", "revoke", "--agent", "porter")).json.revoked).toBe(1);
  expect(await tryOn(there)).toEqual(["lease"]);
  gateway.child.kill();
  await gateway.ended;
});
