import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { snapshotTurn } from "../../adapters/undo/index.ts";
import { workspace } from "./workspace.ts";

test("changes and a bare undo only show, and undo --yes acts, from a folder inside and with no credential", async () => {
  const ws = workspace({ "src/a": "first", gone: "", "node_modules/a": "" });
  const before = ws.picture();
  await ws.turn();
  ws.sh("echo second > src/a; rm gone; touch new");
  const after = ws.picture();
  const run = (...args) => {
    const { status, stdout } = ws.skillguard(args, ws.at("src"));
    return [
      status,
      ...stdout
        .replaceAll(ws.dir, "DIR")
        .replace(/\d+ s ago/, "N s ago")
        .trimEnd()
        .split("\n"),
    ];
  };
  const notSaved = ["Not saved:", "  node_modules  (it is a dependency or cache folder)"];

  expect(run("changes")).toEqual([
    0,
    "Changes in DIR since the turn that began N s ago:",
    ...["  deleted   gone", "  added     new", "  changed   src/a", ...notSaved],
  ]);
  expect(run("undo")).toEqual([
    1,
    "Undo would put DIR back as it was before the turn that began N s ago:",
    ...["  restore   gone", "  remove    new", "  revert    src/a", ...notSaved],
    "Nothing was changed. To confirm, repeat with --yes.",
  ]);
  expect(ws.picture()).toEqual(after);
  expect(run("undo", "--yes")).toEqual([
    0,
    "Put DIR back as it was before the turn that began N s ago:",
    ...["  restored  gone", "  removed   new", "  reverted  src/a", ...notSaved],
    "What was there is saved. To bring it back, undo again.",
  ]);
  expect(ws.picture()).toEqual(before);
});

test("a file's name cannot drive the terminal, and JSON gives it exactly", async () => {
  const ws = workspace();
  await ws.turn();
  const name = "é\u001b[2J\n  deleted   other";
  ws.write(name, "");
  expect(ws.skillguard(["changes"]).stdout).toContain("  added     é\\u001b[2J\\u000a  deleted   other\n");
  expect(JSON.parse(ws.skillguard(["undo", "--yes", "--json"]).stdout)).toEqual({
    workspace: ws.dir,
    since: expect.any(Number),
    cause: "turn",
    changes: [{ path: name, change: "added" }],
    left_alone: [],
    not_saved: [],
    undone: true,
  });
});

test("where two hosts work, the credential chooses, and any copy of it will do", async () => {
  const ws = workspace({ a: "first" });
  const [other, copy] = ["other.json", "copy.json"].map((name) => join(ws.home, name));
  writeFileSync(other, '{"id": "helper"}');
  writeFileSync(copy, '{"id": "coder"}');
  await ws.turn();
  ws.write("a", "second");
  await snapshotTurn({ credential: other, workspace: ws.dir });
  ws.write("a", "third");

  expect(ws.skillguard(["undo", "--yes"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`--credential ${ws.credential} (coder) or --credential ${other} (helper)`),
  });
  expect(ws.skillguard(["undo", "--yes", "--credential", copy]).status).toBe(0);
  expect(ws.read("a")).toBe("first");
});

test("the exit code tells apart no snapshot, nothing to undo, nothing that can be undone and a failed snapshot", async () => {
  const ws = workspace();
  const outcome = () => {
    const { status, stdout, stderr } = ws.skillguard(["undo", "--yes"]);
    return `${status} ${stdout}${stderr}`;
  };
  expect(outcome()).toMatch(/^2 there is no snapshot of .* Run this in the agent's workspace/);
  await ws.turn();
  expect(outcome()).toMatch(/^0 Nothing that is saved has changed/);
  ws.sh("mkfifo pipe");
  expect(outcome()).toMatch(/^1 Undo cannot reverse any change.*added +pipe .*--back 2/s);
  for (let file = 0; file < 11; file++) ws.sparse(`big-${file}`, 50_000_000);
  await expect(ws.turn()).rejects.toThrow();
  expect(outcome()).toMatch(/^3 the snapshot of .* failed/);
});
