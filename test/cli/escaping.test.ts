// An agent's words reach a person through many outputs. None may move the cursor, start a line or reorder the text.
import { expect, test } from "vitest";
import { sha256 } from "../../core/base/digest.ts";
import { canonical } from "../../core/base/json.ts";
import { columns } from "../../services/cli/output.ts";
import { launch, skillguard } from "../support/cli.ts";
import { UNLOCK } from "../support/config.ts";
import { jsonLines } from "../support/files.ts";
import { startHome } from "../support/home.ts";

const span = (first, last) => Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
const CONTROLS = [0x1b, ...span(0x7f, 0x9f)];
const BIDI = [0x61c, 0x200e, 0x200f, ...span(0x202a, 0x202e), ...span(0x2066, 0x2069)];
const UNSAFE_CHARACTERS = String.fromCodePoint(...CONTROLS, ...BIDI, 0x2028, 0x2029);
const NOTE = `café 🚪 \\${UNSAFE_CHARACTERS}`;

const unsafeCharactersIn = (text) => [...text].filter((character) => UNSAFE_CHARACTERS.includes(character));

test("no command prints an agent's control characters, and its JSON still has the same values and hashes", async () => {
  const home = await startHome();
  await home.command("porter", UNLOCK, { note: NOTE });
  await home.send("porter", { type: "status", agent_state: NOTE });
  const commands = ["audit export", "roster --json", "audit list --json", "audit export --csv", "audit list", "roster"];
  const outputs = await Promise.all(
    commands.map(async (command) => (await skillguard(...command.split(" "), "--home", home.paths.dir)).stdout),
  );
  for (const [index, output] of outputs.entries()) {
    expect(unsafeCharactersIn(output), commands[index]).toEqual([]);
    expect(output, commands[index]).toContain("café 🚪");
  }

  const [exported, roster] = outputs;
  expect(JSON.parse(roster)).toContainEqual(expect.objectContaining({ agent_state: NOTE }));
  expect(jsonLines(exported)).toContainEqual(expect.objectContaining({ note: NOTE }));
  for (const { hash, ...row } of jsonLines(exported)) expect(sha256(canonical(row))).toBe(hash);
});

test.each([
  ["json", (line) => expect(JSON.parse(line)).toMatchObject({ msg: NOTE, note: NOTE })],
  ["text", (line) => expect(line).toContain("\\u009b")],
])("the %s log escapes them too", async (format, check) => {
  const script = `
    import { createLog } from "./dist/services/system/log.js";
    const note = process.argv[1];
    createLog("info", "${format}").info({ note, failed: [{ id: "lease", reason: note }] }, note);`;
  const { stdout } = await launch(["--input-type=module", "--eval", script, NOTE], { env: { FORCE_COLOR: "0" } }).ended;
  expect(unsafeCharactersIn(stdout)).toEqual([]);
  check(stdout);
});

test("columns line up after escaping", () => {
  expect(
    columns([
      ["a\u202e", "b"],
      ["c", "d"],
    ]),
  ).toEqual(["a\\u202e  b", "c        d"]);
});
