import { copyFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sha256 } from "../../core/base/digest.ts";
import { canonical } from "../../core/base/json.ts";
import { inspectBroker } from "../support/broker.ts";
import { UNLOCK } from "../support/config.ts";
import { startHome } from "../support/home.ts";
import { withStore } from "../support/store.ts";

const verify = (home) => home.call("screen", "audit.verify");

async function usedHome(changes = {}) {
  const home = await startHome(changes);
  await home.command("owner", UNLOCK, { id: "r-1" });
  await home.command("owner", "lock(front_door)", { id: "r-2" });
  return home;
}

const tamper = (home, work) =>
  withStore(home, (db) => {
    db.exec("DROP TRIGGER audit_never_changes; DROP TRIGGER audit_shrinks_on_record");
    work(db);
  });

test("an untouched trail verifies, and each row's hash can be recomputed from the row", async () => {
  const home = await usedHome();
  await expect.poll(() => verify(home)).toMatchObject({ ok: true, copies: 4, tampered: [], lost: [] });
  const rows = await home.audit();
  expect(rows.map(({ hash: _, ...row }) => sha256(canonical(row)))).toEqual(rows.map(({ hash }) => hash));
});

test("the table refuses to be changed", async () => {
  const home = await usedHome();
  expect(() => withStore(home, (db) => db.exec("UPDATE audit SET hash = ''"))).toThrow("append-only");
  expect(() => withStore(home, (db) => db.exec("DELETE FROM audit"))).toThrow("append-only");
});

test.each([
  [
    "an edited row",
    "UPDATE audit SET body = replace(body, 'unlock', 'lock') WHERE kind = 'claim'",
    "does not match its hash",
  ],
  ["a removed row", "DELETE FROM audit WHERE seq = 3", "rows 3 to 3 are missing"],
  ["a removed start", "DELETE FROM audit WHERE seq < 3", "rows 1 to 2 are missing"],
  ["a removed end", "DELETE FROM audit WHERE seq = (SELECT max(seq) FROM audit)", "missing from the end"],
])("%s is reported as tampering", async (_, sql, reason) => {
  const home = await usedHome();
  tamper(home, (db) => db.exec(sql));
  const report = await verify(home);
  expect(report.ok).toBe(false);
  expect(report.tampered[0].reason).toContain(reason);
});

test("a chain rewritten with correct hashes is caught by the outboxes", async () => {
  const home = await usedHome();
  const rows = await home.audit();
  tamper(home, (db) => {
    let { prev } = rows[0];
    for (const { hash: _, ...row } of rows) {
      const body = canonical({ ...row, prev, actor: row.kind === "decision" ? "butler" : row.actor });
      prev = sha256(body);
      db.prepare("UPDATE audit SET body = ?, hash = ? WHERE seq = ?").run(body, prev, row.seq);
    }
  });
  expect((await verify(home)).tampered[0].reason).toContain("missing or rewritten");
});

test("a forged outbox copy is caught by the chain", async () => {
  const home = await usedHome();
  const broker = await inspectBroker(home);
  const { header } = await broker.streams.getMessage("OUTBOX_owner", { seq: 1 });
  await broker.jetstream().publish("agents.owner.outbox", "{}", { headers: header, msgID: "forged" });
  expect((await verify(home)).tampered[0].reason).toContain("not the message that was admitted");
});

test("rows that a power cut took are reported as loss, not tampering", async () => {
  const home = await usedHome();
  const onDisk = `${home.paths.store}.synced`;
  withStore(home, (db) => db.prepare("VACUUM INTO ?").run(onDisk));
  await home.send("porter", { type: "broadcast" });
  await home.restart(() => copyFileSync(onDisk, home.paths.store));
  expect(await verify(home)).toMatchObject({
    ok: true,
    tampered: [],
    lost: [{ reason: expect.stringContaining("power cut") }],
  });
});

test.each([
  ["age", { keep_for: "1d" }, 2 * 86400],
  ["size", { max_mb: 0.001 }, 601],
])("retention by %s drops old rows and keeps the chain verifiable", async (_, audit, wait) => {
  const home = await usedHome({ audit });
  home.clock.advance(wait);
  await expect.poll(() => home.audit({ task_id: "r-1" })).toEqual([]);
  expect(await verify(home)).toMatchObject({ ok: true, tampered: [] });
});

test("a decision that cannot be recorded moves nothing", async () => {
  const home = await startHome();
  withStore(home, (db) =>
    db.exec("CREATE TRIGGER broken BEFORE INSERT ON audit BEGIN SELECT RAISE(FAIL, 'disk is full'); END"),
  );
  await expect(home.command("owner", UNLOCK, { id: "r-1" })).rejects.toMatchObject({ code: "unavailable" });
  withStore(home, (db) => db.exec("DROP TRIGGER broken"));
  await home.command("owner", "lock(front_door)");
  expect(home.moves()).toEqual(["lock(front_door)"]);
});

test("a prohibition lifted while the disk was full is on record before anything moves", async () => {
  const home = await startHome();
  await home.observe("owner", "deny_mode", "vacation");
  withStore(home, (db) =>
    db.exec("CREATE TRIGGER broken BEFORE INSERT ON audit BEGIN SELECT RAISE(FAIL, 'full'); END"),
  );
  await expect(home.observe("owner", "deny_mode", "none")).rejects.toThrow("is in force, but");
  withStore(home, (db) => db.exec("DROP TRIGGER broken"));
  await home.command("owner", UNLOCK);
  const rows = (await home.audit()).filter(({ kind }) => kind === "fact_changed" || kind === "claim");
  expect(rows).toMatchObject([{ value: "vacation" }, { value: "none" }, { granted: true }]);
});
