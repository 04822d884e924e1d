import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { writePrivate } from "../../services/home/files.ts";
import { homeAt } from "../../services/home/layout.ts";
import { removeRuntimeFile, writeRuntimeFile } from "../../services/home/runtime-file.ts";
import { folder } from "../support/files.ts";

test("a private file is synced before it gets its name, and its folder is synced after", () => {
  const file = join(folder(), "secret.json");
  const synced = [];
  const fsync = vi.spyOn(fs, "fsyncSync").mockImplementation((descriptor) => {
    synced.push({ isFolder: fs.fstatSync(descriptor).isDirectory(), isRenamed: fs.existsSync(file) });
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    fsync.mockRestore();
    syncBuiltinESMExports();
  });

  writePrivate(file, "{}");
  expect(synced).toEqual([
    { isFolder: false, isRenamed: false },
    { isFolder: true, isRenamed: true },
  ]);
  expect([fs.readFileSync(file, "utf8"), fs.statSync(file).mode & 0o777]).toEqual(["{}", 0o600]);
});

test("the runtime file is written over the last run's, so that it needs no new room on the disk", () => {
  const home = homeAt(folder());
  fs.mkdirSync(home.data);
  writeRuntimeFile(home, { pid: 1 });
  const firstRun = fs.openSync(home.run, "r");
  onTestFinished(() => fs.closeSync(firstRun));

  removeRuntimeFile(home);
  writeRuntimeFile(home, { pid: 2 });
  expect(JSON.parse(fs.readFileSync(firstRun, "utf8"))).toEqual({ pid: 2 });
});
