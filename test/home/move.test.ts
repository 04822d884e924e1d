import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../client/index.ts";
import { runHome } from "../../services/app/index.ts";
import { homeAt } from "../../services/home/layout.ts";
import { checkNotMoving, readMoveRecord, writeMoveRecord } from "../../services/home/move-record.ts";
import { markUsed } from "../../services/store/move-file.ts";
import { moveOut } from "../../services/tools/backup/move-out.ts";
import { restoreHome } from "../../services/tools/backup/restore.ts";
import { draftOfBackup } from "../../services/tools/backup/write.ts";
import { UNLOCK } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { idsOf, memoryLog, startHome } from "../support/home.ts";
import { refuseStoreWrites } from "../support/store.ts";

const newFile = () => join(folder(), "home.move");
const newHome = () => homeAt(folder());

function copyOf(file) {
  const copy = newFile();
  copyFileSync(file, copy);
  return copy;
}

test("a home moves with its leases and credentials, once, and can move back", async () => {
  const home = await startHome({}, { skills: [] });
  await home.install({ action: UNLOCK, lease: "required" });
  await home.grant();
  await home.call("owner", "suspend", { id: "butler" });
  const [porter, file, there] = [home.credential("porter"), newFile(), newHome()];
  expect(() => moveOut(home.paths, file)).toThrow(/already running.*Stop it first/);

  await expect(home.restart(() => moveOut(home.paths, file))).rejects.toThrow(/is retired.*home\.move/);
  expect(() => moveOut(home.paths, newFile())).toThrow("is retired");
  const spare = copyOf(file);
  expect(await restoreHome(there, file, false)).toMatchObject({ moved: true });
  expect(readFileSync(file).includes(porter.nkey_seed)).toBe(false);

  const running = await runHome(there, home.clock, memoryLog());
  onTestFinished(running.stop);
  const agent = await connect({ credential: porter, url: running.status().mesh_url });
  const owner = await connect({ credential: there.credential("owner") });
  expect((await agent.command(UNLOCK)).outcome).toBe("confirmed");
  expect(await owner.call("status")).toMatchObject({ frozen: false, suspended: ["butler"] });
  await owner.call("lease.revoke_all", { grantee: "porter" });
  await Promise.all([agent.close(), owner.close()]);
  await running.stop();

  await home.restart(() => restoreHome(home.paths, moveOut(there, newFile()).file, true));
  expect([idsOf(await home.command("porter", UNLOCK)), home.credential("porter").token]).toEqual([
    ["lease"],
    porter.token,
  ]);
  expect(await home.audit({ kind: "moved" })).toHaveLength(2);
  expect(await home.call("owner", "audit.verify")).toMatchObject({ ok: true });
  expect(() => checkNotMoving(there)).toThrow("is retired");

  // Neither the used file nor a copy from before the revoke brings the lease back.
  for (const [target, stale, why] of [
    [newHome(), file, "restored before"],
    [there, spare, "already been through"],
  ]) {
    expect((await restoreHome(target, stale, true)).notMovedBecause).toContain(why);
    expect(existsSync(target.creds)).toBe(false);
  }
});

test("a move that is late, or is given up, is an ordinary restore", async () => {
  const home = await startHome({}, { skills: [] });
  await home.grant();
  const [{ token }, file] = [home.credential("porter"), newFile()];

  await home.restart(async () => {
    moveOut(home.paths, file);
    const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 25 * 3600_000);
    expect((await restoreHome(newHome(), file, false).finally(() => later.mockRestore())).notMovedBecause).toContain(
      "within a day",
    );
    expect((await restoreHome(home.paths, file, true)).notMovedBecause).toContain("made from this home");
  });
  expect([(await home.call("owner", "status")).frozen, await home.call("owner", "lease.list")]).toEqual([true, []]);
  expect(home.credential("porter").token).not.toBe(token);
  expect(await restoreHome(newHome(), file, false)).toMatchObject({ moved: false });
});

test("a move that fails or is interrupted never leaves two homes that start", async () => {
  const home = await startHome({}, { skills: [] });
  const makeRoom = refuseStoreWrites(home);
  await home.call("owner", "freeze");
  await home.stop();
  makeRoom();
  expect(() => moveOut(home.paths, newFile())).toThrow("lacks its last changes");
  await home.restart();
  await home.stop();

  expect(() => moveOut(home.paths, join(folder(), "no-such-folder", "home.move"))).toThrow("cannot write");
  expect(() => checkNotMoving(home.paths)).not.toThrow();

  // A crash while the file was being written, and then one just after it.
  const dir = folder();
  const file = join(dir, "home.move");
  writeMoveRecord(home.paths, { current: { stage: "leaving", id: "first", at: 0, file }, finished: [] });
  writeFileSync(draftOfBackup(file, "first"), "half");
  expect(() => checkNotMoving(home.paths)).toThrow(/interrupted.*--move/);
  moveOut(home.paths, file);
  const { current: move } = readMoveRecord(home.paths);
  writeMoveRecord(home.paths, { current: { ...move, stage: "leaving" }, finished: [] });
  expect([moveOut(home.paths, join(dir, "second.move")).file, readdirSync(dir)]).toEqual([file, ["home.move"]]);

  // A crash before the file was marked as used, one after that, and one after which another machine used the file.
  for (const [usedBy, moved] of [
    [undefined, true],
    ["this restore", true],
    ["another restore", false],
  ]) {
    const [there, copy] = [newHome(), copyOf(file)];
    await restoreHome(there, copyOf(file), false);
    writeMoveRecord(there, { current: { ...move, stage: "arriving", restore_id: "this restore" }, finished: [] });
    if (usedBy) markUsed(copy, usedBy);
    expect(() => checkNotMoving(there)).toThrow("restore was interrupted");
    expect([(await restoreHome(there, copy, false)).moved, existsSync(there.credential("porter"))]).toEqual([
      moved,
      moved,
    ]);
    expect(() => checkNotMoving(there)).not.toThrow();
  }
});
