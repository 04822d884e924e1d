// What snapshots leave out, and that undo then leaves it alone.
import * as fs from "node:fs";
import { expect, test, vi } from "vitest";
import { snapshotTurn } from "../../adapters/undo/index.ts";
import { MAX_DEPTH, MAX_FILE_BYTES, MAX_WORKSPACE } from "../../adapters/undo/limits.ts";
import { isSettled, readSteadily } from "../../adapters/undo/read-file.ts";
import { linesOf, lower, workspace } from "./workspace.ts";

const TOO_LARGE = MAX_FILE_BYTES + 1;

test("dependency folders are skipped, and folders that only share their names are saved", async () => {
  const ws = workspace({ "node_modules/a": "", "my-env/pyvenv.cfg": "", "rust/target/CACHEDIR.TAG": "" });
  for (const path of ["env/prod", "target/plan", "vendor/patched", "dist/app"]) ws.write(path, "work");
  await ws.turn();
  expect(linesOf((await ws.changes()).not_saved)).toEqual(
    ["my-env", "node_modules", "rust/target"].map((path) => `${path} dependencies`),
  );
});

test("undo leaves and names whatever is unsaved on either side, and reverses the rest", async () => {
  const ws = workspace({ grew: "small", swapped: "file", text: "first", "node_modules/a": "" });
  for (const name of ["shrank", "edited", "untouched"]) ws.sparse(name, TOO_LARGE);
  await ws.turn();
  ws.sh("rm -r swapped node_modules; mkdir -p new/node_modules swapped; mkfifo pipe swapped/pipe; echo >> edited");
  ws.sparse("grew", TOO_LARGE);
  for (const path of ["shrank", "text", "new/index.js", "swapped/file"]) ws.write(path, "second");

  const report = await ws.undo();
  expect(linesOf(report.changes)).toEqual(["added new/index.js", "changed text"]);
  expect(linesOf(report.left_alone)).toEqual([
    ...["changed edited large_file", "changed grew large_file", "added new/node_modules dependencies"],
    ...["deleted node_modules dependencies", "added pipe special", "changed shrank large_file"],
    "changed swapped holds_skipped",
  ]);
  expect(linesOf(report.not_saved)).toEqual(["untouched large_file"]);
  expect(fs.statSync(ws.at("grew")).size).toBe(TOO_LARGE);
  expect(["text", "shrank", "swapped/file"].map(ws.read)).toEqual(["first", "second", "second"]);
  expect(fs.readdirSync(ws.at("new"))).toEqual(["node_modules"]);
});

test("a turn that changed only what is unsaved is not passed over", async () => {
  const ws = workspace({ a: "first" });
  await ws.turn();
  ws.write("a", "second");
  await ws.turn();
  ws.sparse("big", TOO_LARGE);
  expect(await ws.undo()).toMatchObject({ changes: [], left_alone: [{ path: "big" }] });
  expect(ws.read("a")).toBe("second");
});

test("an agent that fills the workspace cannot keep undo from the files that were there", async () => {
  lower(MAX_WORKSPACE, { entries: 2 });
  const ws = workspace({ z: "first" });
  await ws.turn();
  for (const path of ["a", "b", "c", "d/e", "z"]) ws.write(path, "second");
  expect(linesOf((await ws.undo()).left_alone)).toEqual(["added c over_limit", "added d over_limit"]);
  expect(fs.readdirSync(ws.dir)).toEqual(["c", "d", "z"]);
  expect(ws.read("z")).toBe("first");
});

test("folders that are nested too deeply are skipped", async () => {
  const ws = workspace({ [`${"d/".repeat(MAX_DEPTH + 5)}file`]: "" });
  await ws.turn();
  expect((await ws.changes()).not_saved).toMatchObject([{ reason: "too_deep" }]);
});

test("in the user's home folder, Skillguard's files and the hosts' files are neither saved nor put back", async () => {
  const own = [".skillguard/data/db", "named/key", "found/creds/a", ".claude/projects/talk", ".claude.json"];
  const ws = workspace({ notes: "first", "found/skillguard.yaml": "" }, { isHome: true });
  vi.stubEnv("SKILLGUARD_HOME", ws.at("named"));
  for (const path of own) ws.write(path, "private");
  ws.write("coder.json", '{"id": "coder", "token": "private"}');
  await ws.turn();
  await ws.turn();
  for (const path of [...own, "notes"]) ws.write(path, "second");
  ws.write("coder.json", '{"id": "coder", "token": "rotated"}');
  expect(ws.run("grep", ["-rl", "private", ws.state])).toMatchObject({ status: 1, stdout: "" });

  const report = await ws.undo();
  expect(linesOf(report.changes)).toEqual(["changed notes"]);
  expect(linesOf(report.not_saved)).toContain(".local/state/skillguard protected");
  expect(own.map(ws.read)).toEqual(own.map(() => "second"));
  expect(ws.read("coder.json")).toContain("rotated");
});

test("a workspace that looks like a Skillguard home is saved without the home's own entries", async () => {
  const ws = workspace({ "skillguard.yaml": "", "creds/owner.json": "", notes: "" });
  await ws.turn();
  expect(linesOf((await ws.changes()).not_saved)).toEqual(["creds protected", "skillguard.yaml protected"]);
});

test("a workspace inside Skillguard's home is refused", async () => {
  const ws = workspace({ ".skillguard/creds/owner.json": "" }, { isHome: true });
  const turn = snapshotTurn({ credential: ws.credential, workspace: ws.at(".skillguard/creds") });
  await expect(turn).rejects.toThrow("part of Skillguard's own folder");
});

test("for a user who is not root, unreadable entries are left alone and read-only folders are put back", () => {
  const ws = workspace({ "locked/a": "first", "sealed/a": "first", secret: "first", "to-seal/a": "first" });
  const isRoot = process.getuid() === 0;
  if (isRoot) ws.sh(`chown -R 65534:65534 . "$HOME"`);
  const { stdout, stderr } = ws.run(
    process.execPath,
    ws.program(`
      if (${isRoot}) { process.setgid(65534); process.setuid(65534); }
      const sh = (await import("node:child_process")).execSync;
      sh("chmod 0 secret; chmod 555 sealed");
      await turn();
      sh("chmod 600 secret; chmod 755 sealed; for f in secret */a sealed/b; do printf second > $f; done");
      sh("chmod 0 locked; chmod 555 sealed to-seal; mkdir new; touch new/a; chmod 555 new");
      console.log(JSON.stringify(await undo()));`),
  );
  expect(stderr).toBe("");
  const modes = ["sealed", "to-seal"].map((path) => fs.statSync(ws.at(path)).mode & 0o700);
  ws.sh("chmod 755 locked sealed");

  expect(linesOf(JSON.parse(stdout).left_alone)).toEqual(["changed locked unreadable", "changed secret unreadable"]);
  expect(modes).toEqual([0o500, 0o700]);
  expect(["sealed/a", "to-seal/a", "locked/a", "secret"].map(ws.read)).toEqual(["first", "first", "second", "second"]);
  expect(["new", "sealed/b"].filter((path) => fs.existsSync(ws.at(path)))).toEqual([]);
});

test("a file that changes while it is read, or has become a FIFO, is not taken as read", () => {
  const ws = workspace({ log: "line" });
  ws.sh("mkfifo pipe");
  const read = (name, sink?) => readSteadily(Buffer.from(ws.at(name)), 100, sink);
  expect(read("log")).toMatchObject({ stats: { size: 4 } });
  expect(read("log", () => fs.appendFileSync(ws.at("log"), "more"))).toBeUndefined();
  expect(read("pipe")).toBeUndefined();
});

test("a file's times are trusted only once another edit would be sure to move them", () => {
  expect(isSettled({ ctimeMs: 5000.5 }, 5100)).toBe(true);
  expect(isSettled({ ctimeMs: 5000.5 }, 5010)).toBe(false);
  // This disk keeps whole seconds.
  expect(isSettled({ ctimeMs: 4000 }, 5900)).toBe(false);
  // The clock has stepped back.
  expect(isSettled({ ctimeMs: 9000.5 }, 5000)).toBe(false);
});
