// A real gateway and broker on a disk that takes no more. test/gateway/unwritable-store.test.ts has the finer cases.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../client/index.ts";
import { homeAt } from "../../services/home/layout.ts";
import { serverPids } from "../support/broker.ts";
import { BIN, commandsOn, doctorOn, launch, up } from "../support/cli.ts";
import { configWith, devices, simulated, UNLOCK } from "../support/config.ts";
import { folder, movesIn } from "../support/files.ts";
import { idsOf } from "../support/home.ts";
import { freePort } from "../support/net.ts";
import { mountDisk, refuseWrites } from "./disk.ts";

const LOCK = "lock(front_door)";
const PATIENT = { timeout: 90_000 };
const SOON = { timeout: 30_000 };

/** A whole home on a small disk of its own, whose door porter has just unlocked. The lock keeps its log elsewhere. */
async function homeWithOpenDoor({ remote = false } = {}) {
  const [outside, dir] = [folder(), join(folder(), "home")];
  const disk = mountDisk(dir) ?? expect.fail("this test needs root, to mount a disk that it can fill");
  const door = simulated("lock", { relock_after: "3s", log: join(outside, "moves.jsonl") });
  const listeners = {
    mesh: { listen: `127.0.0.1:${await freePort()}` },
    http: { listen: `127.0.0.1:${await freePort()}` },
  };
  const config = configWith(
    { ...listeners, adapters: { house: { remote } } },
    configWith(devices({ front_door: door })),
  );
  delete config.adapters.house.devices.lamp;
  disk.write("skillguard.yaml", JSON.stringify(config));
  const gateway = await up(dir);
  onTestFinished(async () => {
    gateway.child.kill("SIGKILL");
    await expect.poll(() => serverPids(dir), { interval: 100 }).toEqual([]);
  });
  if (remote) await launch([BIN, "adapter", "run", "--home", dir, "--as", "house"]).says('"event":"ready"');

  async function as(id) {
    const client = await connect({ credential: homeAt(dir).credential(id) });
    onTestFinished(client.close);
    return client;
  }
  const [owner, porter] = [await as("owner"), await as("porter")];
  const policy = JSON.stringify({ action: UNLOCK, lease: "required" });
  await owner.call("skill.add", { name: "door", policy, confirm: true });
  const lease = await owner.call("lease.grant", { grantee: "porter", scope: [UNLOCK] });
  expect((await porter.command(UNLOCK)).outcome).toBe("confirmed");
  return { dir, disk, gateway, owner, porter, lease, run: commandsOn(dir), moves: () => movesIn(outside) };
}

/** SQLite's log has a little room left in its last page. */
async function useUpSlack({ porter }) {
  await expect.poll(() => porter.command(UNLOCK, { dryRun: true }).catch(({ code }) => code)).toBe("unavailable");
}

test.each([
  ["its disk is full", {}, ({ disk }) => disk.fill()],
  ["its disk is full, and the adapter is on another machine", { remote: true }, ({ disk }) => disk.fill()],
  ["it may write nothing", { remote: true }, ({ gateway }) => refuseWrites(gateway.child.pid)],
])("a gateway relocks, freezes and revokes while %s", PATIENT, async (_, options, strike) => {
  const home = await homeWithOpenDoor(options);
  const { owner, porter, run } = home;
  const makeRoom = strike(home);
  await useUpSlack(home);

  await expect.poll(home.moves, SOON).toEqual([UNLOCK, LOCK]);
  expect((await run("freeze")).code).toBe(0);
  await owner.call("lease.revoke", { id: home.lease.id });
  await owner.call("credential.revoke", { id: "butler" });
  expect((await owner.call("status")).parts).toContainEqual(expect.objectContaining({ name: "store", ready: false }));
  await home.gateway.says("store_unwritable");

  makeRoom();
  await expect.poll(async () => (await run("status")).json.ready, SOON).toBe(true);
  await expect.poll(() => porter.command(UNLOCK).then(idsOf, String), SOON).toEqual(["frozen", "lease"]);
  await expect.poll(async () => (await owner.command(UNLOCK).catch(String)).failed, SOON).toBeDefined();
  expect((await run("audit", "verify")).json).toMatchObject({ ok: true, lost: [] });
});

test.each([
  ["an inbox has lost its reader", "streams/INBOX_porter/obs/reader"],
  ["an inbox is gone", "streams/INBOX_porter"],
  ["an inbox has lost its files of messages", "streams/INBOX_porter/msgs"],
])("a door relocks though the broker restarts on a full disk, and %s", PATIENT, async (_, lost) => {
  const home = await homeWithOpenDoor({ remote: true });
  const [broker] = serverPids(home.dir);
  process.kill(broker, "SIGSTOP");
  rmSync(join(homeAt(home.dir).mesh, "jetstream/SKILLGUARD", lost), { recursive: true });
  const makeRoom = home.disk.fill();
  process.kill(broker, "SIGKILL");
  await expect.poll(home.moves, SOON).toEqual([UNLOCK, LOCK]);
  expect(home.gateway.seen.stdout.match(/"server_exited"/g)).toHaveLength(1);

  makeRoom();
  const draft = () => ({ type: "command", recipient_id: "porter", task_id: crypto.randomUUID() });
  await expect.poll(() => home.owner.send(draft()).then(idsOf, String), SOON).toEqual([]);
});

test("a door relocks though the broker has met the full disk", PATIENT, async () => {
  const home = await homeWithOpenDoor({ remote: true });
  home.disk.fill();
  process.kill(serverPids(home.dir)[0], "SIGKILL");
  await expect.poll(home.moves, SOON).toEqual([UNLOCK, LOCK]);
});

test.each(["SIGKILL", "SIGTERM"])(
  "after %s, a gateway starts on a full disk, frozen, and relocks",
  PATIENT,
  async (signal) => {
    const home = await homeWithOpenDoor();
    home.disk.fill();
    await useUpSlack(home);
    await home.owner.call("freeze");
    home.gateway.child.kill(signal);
    await home.gateway.ended;
    await expect.poll(() => serverPids(home.dir)).toEqual([]);

    // Whatever filled the disk takes the room that the gateway has left.
    home.disk.fill();
    await up(home.dir);
    await expect.poll(home.moves, SOON).toContain(LOCK);
    expect((await home.run("state")).json.frozen).toBe(true);
  },
);

test.each(["SIGKILL", "SIGTERM"])(
  "after %s, a read-only home is named, backed up and verified",
  PATIENT,
  async (signal) => {
    const home = await homeWithOpenDoor();
    const { rows } = await home.owner.call("audit.verify");
    home.gateway.child.kill(signal);
    await home.gateway.ended;
    await expect.poll(() => serverPids(home.dir)).toEqual([]);
    home.disk.makeReadOnly();

    const { json } = await home.run("audit", "verify");
    expect([json.ok, json.rows >= rows]).toEqual([true, true]);
    const file = join(folder(), "home.backup");
    expect((await home.run("backup", file)).code).toBe(0);
    expect((await commandsOn(join(folder(), "new"))("restore", file)).code).toBe(0);
    expect((await doctorOn(home.dir)).store.detail).toContain("read-only");
    expect((await home.run("up")).json.error.message).toContain("read-only");
  },
);
