import * as fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MIB } from "../../core/base/sizes.ts";
import { runs, TIME_LIMIT } from "../fuzz/runs.ts";
import { linesOf, workspace } from "./workspace.ts";

test("undo brings back contents, modes, links and empty folders, and a second undo reverses it", async () => {
  const ws = workspace({ ".gitignore": ".env", ".env": "KEY=1", "run.sh": "true", "src/a": "a", "to-folder": "f" });
  ws.write("long", Buffer.alloc(2 * MIB + 7, "abc"));
  ws.sh("chmod 755 run.sh; mkdir -m 750 empty; ln -s nowhere link; ln -s src to-file");
  const before = ws.picture();
  await ws.turn();
  ws.sh("rm -r .env src empty to-folder to-file long; chmod 644 run.sh; ln -sf run.sh link");
  ws.sh("echo > src; echo > to-file; mkdir -p to-folder new/deep; echo > to-folder/in");
  const after = ws.picture();

  expect(linesOf((await ws.changes()).changes)).toEqual([
    ...["deleted .env", "deleted empty/", "changed link", "deleted long", "added new/", "added new/deep/"],
    ...["changed run.sh", "changed src", "deleted src/a", "changed to-file", "changed to-folder", "added to-folder/in"],
  ]);
  expect(ws.picture()).toEqual(after);
  await ws.undo();
  expect(ws.picture()).toEqual(before);
  expect(await ws.undo()).toMatchObject({ cause: "undo" });
  expect(ws.picture()).toEqual(after);
});

test.each(["new", "old"])("an edit of the same size is seen with mtime put back (%s file)", async (age) => {
  const ws = workspace();
  const write = (text) => {
    ws.write("a", text);
    fs.utimesSync(ws.at("a"), 1000, 1000);
  };
  write("one");
  if (age === "old") await ws.settle();
  await ws.turn();
  write("two");
  await ws.turn();
  write("six");
  await ws.undo();
  expect(ws.read("a")).toBe("two");
  // A build tool must see that the file is newer than what was built from the edit.
  expect(fs.statSync(ws.at("a")).mtimeMs).toBeGreaterThan(1000_000);
});

// Few names, so that edits often meet. They are in Latin-1. Only Linux takes a name that is not UTF-8.
const NAMES = [
  "a",
  "a.b",
  "new\nline",
  "-rf *",
  "\xc3\xa9",
  "__proto__",
  process.platform === "linux" ? "\xff\xfe" : "z",
];
const paths = fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 });
const edits = fc.array(
  fc.record({
    kind: fc.constantFrom("write", "write", "folder", "link", "remove", "chmod", "move", "hardLink"),
    path: paths,
    other: paths,
    text: fc.constantFrom("", "one", "two", "a longer \0 text"),
    mode: fc.constantFrom(0o700, 0o755, 0o1777),
  }),
  { maxLength: 10 },
);

/** Makes an edit. Whatever is in the way of its path is replaced by a folder, so it never follows a link. */
function apply(dir, { kind, path, other, text, mode }) {
  const locate = (names) => Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(names.join("/"), "latin1")]);
  const statOf = (location) => fs.lstatSync(location, { throwIfNoEntry: false });
  const clear = (location) => fs.rmSync(location, { recursive: true, force: true });
  const reach = (names) => {
    for (const above of names.slice(1).map((_, at) => locate(names.slice(0, at + 1)))) {
      if (statOf(above)?.isDirectory()) continue;
      clear(above);
      fs.mkdirSync(above);
    }
    return locate(names);
  };
  const here = reach(path);
  const found = statOf(here);
  if (kind === "chmod") return found && !found.isSymbolicLink() && fs.chmodSync(here, mode);
  if (kind === "move" || kind === "hardLink") {
    if (!found || path[0] === other[0]) return;
    clear(reach(other));
    return (kind === "hardLink" && found.isFile() ? fs.linkSync : fs.renameSync)(here, locate(other));
  }
  if (kind !== "write" || !found?.isFile()) clear(here);
  if (kind === "write") fs.writeFileSync(here, text);
  if (kind === "folder") fs.mkdirSync(here);
  if (kind === "link") fs.symlinkSync(Buffer.from(other.join("/"), "latin1"), here);
}

test("random edits over several turns are undone and redone exactly", TIME_LIMIT, async () => {
  let undone = 0;
  const property = fc.asyncProperty(edits, fc.array(edits, { minLength: 1, maxLength: 3 }), async (start, turns) => {
    const ws = workspace();
    for (const edit of start) apply(ws.dir, edit);
    const starts = [];
    for (const turn of turns) {
      starts.push(ws.picture());
      await ws.turn();
      for (const edit of turn) apply(ws.dir, edit);
    }
    const end = ws.picture();
    const text = (picture) => JSON.stringify(Object.entries(picture).sort());
    const expected = starts.findLast((picture) => text(picture) !== text(end)) ?? end;
    if (expected !== end) undone++;

    expect((await ws.undo()).left_alone).toEqual([]);
    expect(ws.picture()).toEqual(expected);
    expect((await ws.undo()).left_alone).toEqual([]);
    expect(ws.picture()).toEqual(end);
  });
  await fc.assert(property, runs(40));
  expect(undone).toBeGreaterThan(20);
});
