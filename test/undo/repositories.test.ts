import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { MAX_REPOSITORIES } from "../../adapters/undo/limits.ts";
import { linesOf, lower, pictureOf, workspace } from "./workspace.ts";

const COMMIT = "git add -A; git -c user.name=T -c user.email=t@example.com -c maintenance.auto=false commit -qm";
const INIT = "git init -q --template=";

function repository() {
  const ws = workspace({ a: "first" });
  ws.sh(`${INIT}; ${COMMIT} first`);
  return ws;
}

test.each([
  ["", ""],
  [", even after git gc", "git gc -q"],
])("undo puts the files back and leaves an agent's commit%s", async (_, afterwards) => {
  const ws = repository();
  await ws.turn();
  ws.sh(`echo second > a; ${COMMIT} second; ${afterwards}`);
  const git = pictureOf(ws.at(".git"));

  const report = await ws.undo();
  expect(linesOf(report.changes)).toEqual(["changed a"]);
  expect(linesOf(report.left_alone)).toEqual(["changed .git/ repository"]);
  expect(ws.read("a")).toBe("first");
  await ws.undo();
  expect(ws.read("a")).toBe("second\n");
  expect(pictureOf(ws.at(".git"))).toEqual(git);
});

test("a turn that only rewrites git's index does not hide the turn before it", async () => {
  const ws = repository();
  await ws.turn();
  ws.write("a", "second");
  await ws.turn();
  ws.sh("git add a");
  expect(await ws.changes()).toMatchObject({ changes: [{ path: "a" }], left_alone: [] });
});

test.each([
  ["deleted", "rm -rf .git", "deleted .git/"],
  ["emptied but for its config", "rm -rf .git/HEAD .git/objects .git/refs .git/index", "changed .git/"],
  ["replaced by a new one", `rm -rf .git; ${INIT}; echo other > a; ${COMMIT} fresh; printf first > a`, "changed .git/"],
])("a repository that was %s comes back whole, and goes again with a second undo", async (_, script, line) => {
  const ws = repository();
  ws.sh("git branch node_modules/fix; git gc -q; git branch node_modules/loose");
  const before = ws.picture();
  await ws.turn();
  ws.sh(script);
  const after = ws.picture();

  expect(linesOf((await ws.undo()).changes)).toEqual([line]);
  expect(ws.picture()).toEqual(before);
  expect(ws.sh("git fsck; git log --format=%s")).toBe("first\n");
  await ws.undo();
  expect(ws.picture()).toEqual(after);
});

test("a nested repository that the turn made is removed, and one that it deleted comes back", async () => {
  const ws = repository();
  ws.sh("git clone -q --template= . old");
  const before = ws.picture();
  await ws.turn();
  ws.sh("rm -rf old; git clone -q --template= . new");
  await ws.undo();
  expect(ws.picture()).toEqual(before);
});

test("a repository that is too large is skipped whole, and the files beside it are still saved", async () => {
  lower(MAX_REPOSITORIES, { entries: 5 });
  const ws = repository();
  await ws.turn();
  ws.sh("rm -rf .git a");
  expect(linesOf((await ws.undo()).left_alone)).toEqual(["deleted .git large_repository"]);
  expect(pictureOf(ws.dir)).toEqual({ "": expect.any(String), "/a": expect.stringContaining("first") });
});

test("a repository's filters, hooks and ignore rules play no part", async () => {
  const ws = repository();
  ws.write(".gitattributes", "* filter=mark text eol=lf");
  ws.write(".gitignore", "*");
  ws.write("a", "line\r\n");
  for (const key of ["filter.mark.clean", "filter.mark.smudge", "core.fsmonitor"])
    ws.sh(`git config ${key} 'touch ${ws.home}/ran'`);
  const before = ws.picture();
  await ws.turn();
  ws.sh("rm a");
  await ws.undo();
  expect(ws.picture()).toEqual(before);
  expect(existsSync(`${ws.home}/ran`)).toBe(false);
});
