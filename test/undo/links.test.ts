// Snapshots and undo run outside the sandbox, so no link may lead them out of the workspace.
import * as fs from "node:fs";
import { expect, test } from "vitest";
import { compare } from "../../adapters/undo/compare.ts";
import { load } from "../../adapters/undo/history.ts";
import { withOpenFolders } from "../../adapters/undo/open-folders.ts";
import { withPacks } from "../../adapters/undo/packs.ts";
import { restore } from "../../adapters/undo/restore.ts";
import { takeSnapshot } from "../../adapters/undo/snapshot.ts";
import { launch } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { pictureOf, workspace } from "./workspace.ts";

const onLinux = test.runIf(process.platform === "linux");

test("undo replaces a link or a hard link, and leaves what it leads to", async () => {
  const outside = folder({ a: "outside", b: "outside", c: "first" });
  const ws = workspace({ "dir/a": "first", soft: "first", hard: "first", mode: "first" });
  const before = ws.picture();
  await ws.turn();
  ws.sh(`rm -r *; chmod 600 ${outside}/c; ln -s ${outside} dir; ln -s ${outside}/a soft`);
  ws.sh(`ln ${outside}/b hard; ln ${outside}/c mode; ln -s ${outside} added`);
  const untouched = pictureOf(outside);

  await ws.undo();
  expect(ws.picture()).toEqual(before);
  expect(pictureOf(outside)).toEqual(untouched);
});

test("what changes after undo has saved the workspace is left alone", async () => {
  const outside = folder({ added: "second", a: "second" });
  const ws = workspace({ "dir/a": "first", edited: "first", deleted: "first" });
  await ws.turn();
  const history = await ws.history();
  const earlier = load(takeSnapshot(history, "turn"));
  for (const path of ["dir/a", "dir/added", "edited", "added", "new/a"]) ws.write(path, "second");
  ws.sh("rm deleted");
  const saved = load(takeSnapshot(history, "undo"));

  const late = ["edited", "added", "deleted", "new/late"];
  for (const path of late) ws.write(path, "latest");
  ws.sh(`rm -r dir; ln -s ${outside} dir`);
  const untouched = pictureOf(outside);
  const { reversible } = compare(earlier, saved.tree);
  const failures = withPacks(earlier, (before) =>
    withPacks(saved, (now) => withOpenFolders(ws.dir, (folders) => restore(folders, reversible, { before, now }))),
  );

  expect([...failures.keys()].sort()).toEqual(["added", "deleted", "dir/a", "dir/added", "edited", "new"]);
  expect(new Set(failures.values())).toEqual(new Set(["it changed while undo ran"]));
  expect(late.map(ws.read)).toEqual(late.map(() => "latest"));
  expect(pictureOf(outside)).toEqual(untouched);
});

onLinux("a folder that is swapped for a link once it is open is still the one that is used", () => {
  const outside = folder({ a: "outside" });
  const ws = workspace({ "dir/a": "inside" });
  withOpenFolders(ws.dir, (folders) => {
    const location = folders.at("dir/a");
    ws.sh(`mv dir moved; ln -s ${outside} dir`);
    expect(fs.readFileSync(location, "utf8")).toBe("inside");
  });
});

onLinux("a workspace is not entered through a link above it", () => {
  const ws = workspace({ "real/project/a": "" });
  ws.sh("ln -s real above");
  expect(() => withOpenFolders(ws.at("above/project"), () => {})).toThrow("replaced by a link");
});

onLinux("a job that keeps swapping a folder for a link leads neither snapshots nor undo outside", async () => {
  const names = Array.from({ length: 20 }, (_, at) => `file-${at}`);
  const outside = folder(Object.fromEntries(names.map((name) => [name, "beyond the workspace"])));
  const untouched = pictureOf(outside);
  const ws = workspace(Object.fromEntries(names.map((name) => [`dir/${name}`, name])));
  await ws.turn();
  const job = launch(
    ws.program(`
      process.chdir(workspace);
      const steps = [
        () => fs.rmSync("aside", { recursive: true, force: true }),
        () => fs.renameSync("dir", "aside"),
        () => fs.symlinkSync("${outside}", "dir"),
        () => fs.unlinkSync("dir"),
        () => fs.renameSync("aside", "dir"),
      ];
      fs.writeSync(1, "swapping");
      for (;;) for (const step of steps) try { step(); } catch {}`),
  );
  await job.says("swapping");
  let reversed = 0;
  for (let round = 0; round < 15; round++) {
    await ws.turn();
    const { changes, left_alone } = await ws.undo();
    reversed += changes.length + left_alone.length;
  }
  job.child.kill("SIGKILL");
  await job.ended;

  expect(reversed).toBeGreaterThan(0);
  expect(pictureOf(outside)).toEqual(untouched);
  expect(ws.run("grep", ["-rl", "beyond the workspace", ws.state, ws.dir])).toMatchObject({ status: 1, stdout: "" });
});
