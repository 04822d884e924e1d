// Which snapshot undo goes back to, and how snapshots outlast failures and are pruned.
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { allHistories, attemptsIn } from "../../adapters/undo/history.ts";
import { snapshotTurn } from "../../adapters/undo/index.ts";
import { KEEP_COUNT, KEEP_FOR, MAX_FILE_BYTES, MAX_WORKSPACE } from "../../adapters/undo/limits.ts";
import { prune } from "../../adapters/undo/prune.ts";
import { DAY } from "../../core/base/time.ts";
import { launch } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { linesOf, lower, workspace } from "./workspace.ts";

const filesUnder = (dir) => fs.readdirSync(dir, { recursive: true }).map((name) => join(dir, name));
const packsUnder = (dir) => filesUnder(dir).filter((path) => path.endsWith(".pack"));
const attemptsOf = async (ws) => attemptsIn((await ws.history()).folder);

/** Adds up the packs, and counts one that several snapshots share only once. */
function bytesSaved(ws) {
  const sizes = new Map(packsUnder(ws.state).map((path) => [fs.statSync(path).ino, fs.statSync(path).size]));
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}

test("turns that change nothing neither hide nor push out the turn that did", async () => {
  const ws = workspace({ a: "first" });
  await ws.turn();
  ws.write("a", "second");
  for (let turn = 0; turn <= KEEP_COUNT; turn++) await ws.turn();
  expect(linesOf((await ws.changes()).changes)).toEqual(["changed a"]);
  await ws.undo();
  expect(ws.read("a")).toBe("first");
});

test("a turn that finds nothing changed shares the earlier snapshot's files, and can be undone", async () => {
  const ws = workspace({ a: "first" });
  const listInode = async () => fs.statSync(join((await attemptsOf(ws))[0].folder, "tree.json")).ino;
  await ws.settle();
  await ws.turn();
  const inode = await listInode();
  await ws.turn();
  expect(await listInode()).toBe(inode);
  expect(await attemptsOf(ws)).toMatchObject([{ number: 2 }]);
  ws.write("a", "other");
  await ws.undo();
  expect(ws.read("a")).toBe("first");
});

test("going back further counts the turns that changed something, as far as they are kept", async () => {
  const ws = workspace();
  for (let turn = 1; turn <= KEEP_COUNT + 2; turn++) {
    await ws.turn();
    ws.write("a", `turn ${turn}`);
  }
  await expect(ws.changes(KEEP_COUNT + 1)).rejects.toThrow(`go back only ${KEEP_COUNT} steps`);
  await ws.undo(KEEP_COUNT);
  expect(ws.read("a")).toBe("turn 2");
  await ws.undo();
  expect(ws.read("a")).toBe(`turn ${KEEP_COUNT + 2}`);
});

test("a workspace over the size limit is refused, and undo says so instead of going back further", async () => {
  const ws = workspace({ a: "first" });
  await ws.turn();
  ws.write("a", "second");
  for (let file = 0; file < 11; file++) ws.sparse(`big-${file}`, MAX_FILE_BYTES);
  await expect(ws.turn()).rejects.toThrow(/^This turn cannot be undone.* more than 500 MiB of files\. Start the agent/);
  ws.sh("rm big-*");
  // A later turn that changes nothing does not hide the failure.
  await ws.turn();

  const refusal = /failed, so that turn cannot be shown or undone: it holds more than 500 MiB.*use --back 2/s;
  await expect(ws.changes()).rejects.toThrow(refusal);
  await expect(ws.undo()).rejects.toThrow(refusal);
  expect(ws.read("a")).toBe("second");
  await ws.undo(2);
  expect(ws.read("a")).toBe("first");
});

test("a workspace with too many files is refused", async () => {
  lower(MAX_WORKSPACE, { entries: 2 });
  await expect(workspace({ a: "", b: "", c: "" }).turn()).rejects.toThrow("more than 2 files and folders");
});

test("a crash just before a snapshot is finished leaves the earlier one whole, and its remains are pruned", async () => {
  const ws = workspace({ a: "first" });
  await ws.turn();
  ws.write("a", "second");
  const crash = `fs.renameSync = () => process.kill(process.pid, "SIGKILL"); syncBuiltinESMExports(); await turn();`;
  expect(ws.run(process.execPath, ws.program(crash)).signal).toBe("SIGKILL");

  await expect(ws.undo()).rejects.toThrow("interrupted");
  const partials = () => filesUnder(ws.state).filter((path) => path.endsWith(".partial"));
  expect(partials()).toHaveLength(1);
  prune(await ws.history(), Date.now() / 1000 + DAY);
  expect(partials()).toEqual([]);
  await ws.undo(2);
  expect(ws.read("a")).toBe("first");
});

test("when the disk takes no more, undo changes nothing, and a turn leaves the earlier snapshot whole", async () => {
  const ws = workspace({ a: "first" });
  await ws.turn();
  ws.write("a", randomBytes(100_000));
  const after = ws.picture();
  const cramped = (code) =>
    ws.run("sh", ["-c", 'ulimit -f 20; exec "$@"', "sh", process.execPath, ...ws.program(code)]);

  expect(cramped("await undo()").stderr).toContain("nothing was undone, because the workspace could not be saved");
  expect(ws.picture()).toEqual(after);
  expect(linesOf((await ws.changes()).changes)).toEqual(["changed a"]);
  expect(cramped("await turn()").stderr).toContain("This turn cannot be undone");
  expect(bytesSaved(ws)).toBe("first".length);
  await ws.undo(2);
  expect(ws.read("a")).toBe("first");
});

test("conversations that take snapshots at once all succeed, and count as one step", async () => {
  const ws = workspace({ a: "first", b: "kept" });
  await ws.turn();
  ws.write("a", "second");
  const program = ws.program("for (let turns = 0; turns < 10; turns++) await turn();");
  for (const ended of await Promise.all([1, 2, 3].map(() => launch(program).ended)))
    expect(ended).toMatchObject({ code: 0, stderr: "" });
  ws.sh("rm a b");

  expect(linesOf((await ws.changes(1)).changes)).toEqual(["deleted a", "deleted b"]);
  await ws.undo(2);
  expect([ws.read("a"), ws.read("b")]).toEqual(["first", "kept"]);
});

test("a damaged copy is never restored, and the file that it would replace stays", async () => {
  const ws = workspace({ a: "first" });
  await ws.turn();
  ws.write("a", "second");
  for (const pack of packsUnder(ws.state)) fs.writeFileSync(pack, "f1rst");
  expect((await ws.undo()).left_alone).toMatchObject([{ path: "a", why: "its saved copy is damaged" }]);
  expect(fs.readdirSync(ws.dir)).toEqual(["a"]);
  expect(ws.read("a")).toBe("second");
});

test("a damaged list of files is reported, and the next turn is saved afresh", async () => {
  const ws = workspace({ a: "first" });
  await ws.turn();
  fs.truncateSync(join((await attemptsOf(ws))[0].folder, "tree.json"), 10);
  await expect(ws.undo()).rejects.toThrow("its files are damaged");
  ws.write("b", "");
  await ws.turn();
  ws.sh("rm a");
  await ws.undo();
  expect(ws.read("a")).toBe("first");
});

test("a file is stored once, and its room is freed once no kept snapshot has it", async () => {
  const big = randomBytes(100_000);
  const ws = workspace({ big, copy: big, small: "kept" });
  await ws.turn();
  ws.sh("mv big moved");
  await ws.turn();
  expect(bytesSaved(ws)).toBe(100_004);

  ws.sh("rm moved copy");
  await ws.turn();
  ws.write("empty", "");
  await ws.turn();
  prune(await ws.history(), Date.now() / 1000, 0);
  expect(bytesSaved(ws)).toBe(4);
  ws.sh("rm small");
  await ws.undo();
  expect(ws.read("small")).toBe("kept");
});

test("over the size limit, older snapshots go before another workspace's only one", async () => {
  const ws = workspace();
  await snapshotTurn({ credential: ws.credential, workspace: folder({ other: randomBytes(100_000) }) });
  for (let turn = 0; turn < 3; turn++) {
    ws.write("a", randomBytes(100_000));
    await ws.turn();
  }
  prune(await ws.history(), Date.now() / 1000, 350_000);
  expect((await attemptsOf(ws)).map(({ number }) => number)).toEqual([3, 2]);
  expect(bytesSaved(ws)).toBe(300_000);
});

test("a turn in one workspace prunes the old snapshots of another that is gone", async () => {
  const ws = workspace();
  const gone = folder({ a: "text" });
  await snapshotTurn({ credential: ws.credential, workspace: gone });
  fs.rmSync(gone, { recursive: true });
  const longAgo = Date.now() / 1000 - KEEP_FOR - DAY;
  for (const path of filesUnder(ws.state)) fs.utimesSync(path, longAgo, longAgo);

  await ws.turn();
  expect(packsUnder(ws.state)).toEqual([]);
  expect(allHistories().map((history) => history.workspace)).toEqual([ws.dir]);
});

test("only the user can read snapshots", async () => {
  const ws = workspace({ a: "text" });
  await ws.turn();
  const paths = [ws.state, ...filesUnder(ws.state)];
  expect(paths.filter((path) => fs.statSync(path).mode & 0o077)).toEqual([]);
  expect(packsUnder(ws.state)).toHaveLength(1);
});
