import { spawn } from "node:child_process";
import { join } from "node:path";
import { encode } from "uqr";
import { expect, test } from "vitest";
import { BIN, skillguard } from "../support/cli.ts";
import { startHome } from "../support/home.ts";

const PHONE_URL = "https://pi.example.ts.net";

/** Runs the command line with a terminal as its output, and returns the lines that it shows. */
async function atTerminal(dir, flags = "") {
  const line = `'${process.execPath}' '${BIN}' dashboard --home '${dir}' ${flags}`;
  const { stdout } = spawn("script", ["-qec", line, join(dir, "typescript")], { stdio: ["ignore", "pipe", "inherit"] });
  return Buffer.concat(await stdout.toArray())
    .toString()
    .trimEnd()
    .split("\r\n");
}

test("a terminal gets the link as a QR code if a phone can reach it, and a pipe gets only the link", async () => {
  const home = await startHome({}, { skills: [] });
  const { dir } = home.paths;

  const [, ...lines] = await atTerminal(dir, `--url ${PHONE_URL}`);
  const link = lines.pop();
  const drawn = lines.map((row) => row.replace("\u001b[38;5;231;48;5;16m", "").replace("\u001b[0m", ""));
  const darkSquares = drawn.flatMap((row) => [" ▄", " ▀"].map((dark) => [...row].map((cell) => dark.includes(cell))));
  expect(link).toContain(`${PHONE_URL}/login?code=`);
  expect(darkSquares.slice(0, -1)).toEqual(encode(link, { border: 4 }).data);

  expect((await atTerminal(dir)).join(" ")).toMatch(/^http:\/\/127\.0\.0\.1.* no QR code.*http\.public_url/);
  expect(await atTerminal(dir, `--url ${PHONE_URL} --json`)).toHaveLength(1);
  expect((await skillguard("dashboard", "--home", dir, "--url", PHONE_URL)).stdout).toMatch(/^https:\S+\n$/);
  expect((await skillguard("resume", "porter", "--home", dir)).stdout).toContain("porter is not suspended");
});
