// How long a prompt waits for its snapshot. Each is taken by a new process, as the Claude Code hook takes it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { COMMAND_FILE } from "../services/system/installation.ts";
import { type Figure, interleave, median, timed, under } from "./measure.ts";

const FILES = 10_000;
const FILES_IN_A_FOLDER = 10;
const FILE_BYTES = 4096;

/** Prints how long it took to load the code and take the snapshot. */
const SNAPSHOT = `
  const began = performance.now();
  const { snapshotTurn } = await import("${new URL("../dist/adapters/undo/index.js", import.meta.url)}");
  await snapshotTurn({ credential: process.argv[1], workspace: "." });
  console.log(performance.now() - began);`;

export async function undo(dir: string): Promise<Figure[]> {
  const [workspace, credential] = [join(dir, "project"), join(dir, "coder.json")];
  const fileAt = (number: number) => {
    const folder = Math.floor(number / FILES_IN_A_FOLDER);
    return join(workspace, `package-${folder % 30}/module-${folder}/file-${number}.ts`);
  };
  const write = (number: number) => writeFileSync(fileAt(number), randomBytes(FILE_BYTES));
  for (let number = 0; number < FILES; number++) {
    mkdirSync(dirname(fileAt(number)), { recursive: true });
    write(number);
  }
  writeFileSync(credential, JSON.stringify({ id: "coder" }));

  const node = (args: string[], home = "home") =>
    execFileSync(process.execPath, args, { cwd: workspace, env: { HOME: join(dir, home) }, encoding: "utf8" });
  const snapshot = (home?: string) => Number(node(["--input-type=module", "--eval", SNAPSHOT, credential], home));
  const edit = () => {
    for (let number = 0; number < FILES; number += FILES / 100) write(number);
  };
  async function editAndSnapshot(): Promise<number> {
    edit();
    return snapshot();
  }
  async function editAndUndo(): Promise<number> {
    snapshot();
    const before = readFileSync(fileAt(0));
    edit();
    const took = await timed(() => node([COMMAND_FILE, "undo", "--yes"]));
    assert.deepEqual(readFileSync(fileAt(0)), before);
    return took;
  }

  let homes = 0;
  const medianOf = async (rounds: number, work: () => Promise<number>) =>
    median((await interleave(rounds, [work])).flat());
  const figure = (measure: string, value: number): Figure => ({ measure, value, unit: "ms" });
  return [
    figure("first snapshot of 10,000 files", await medianOf(3, async () => snapshot(`home-${homes++}`))),
    under("snapshot of 10,000 unchanged files", await medianOf(15, async () => snapshot()), "ms", 300),
    figure("snapshot after 100 of them changed", await medianOf(5, editAndSnapshot)),
    figure("skillguard undo --yes of those 100", await medianOf(3, editAndUndo)),
  ];
}
