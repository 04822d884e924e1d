// The limits that only a real worker process can show. Several of these wait for the time limit to pass.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { BIN, launch } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { exec, judge, startHost } from "../support/review.ts";

/** The parser takes about a tenth of a second to recover from this program's errors, each time that it is run. */
const SLOW = `s='${"a = ( ] : if [ ".repeat(1000)}'; ${'python3 -c "$s";'.repeat(240)}`;
/** The parser keeps every reading of the brackets in mind. */
const GREEDY = `node -e 'x=${"a<(".repeat(60_000)}'`;

const isRunning = (pid) => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/cmdline`, "utf8") !== "";
const workersOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8")
    .split(" ")
    .filter(
      (child) => child && isRunning(child) && readFileSync(`/proc/${child}/cmdline`, "utf8").includes("workers/main"),
    )
    .map(Number);

test("a call that runs out of time or memory is denied, and the calls behind it are answered", async () => {
  const [slow, greedy, plain] = await Promise.all([SLOW, GREEDY, "ls"].map((command) => judge(command)));
  expect(slow).toMatchObject({ reason_code: "evidence_too_large", reason: expect.stringContaining("5 s") });
  expect(greedy).toMatchObject({ reason_code: "evidence_too_large", reason: expect.stringContaining("192 MB") });
  expect(plain.decision).toBe("allow");
});

test("a worker that hangs or is killed is replaced", async () => {
  await judge("ls");
  process.kill(workersOf(process.pid)[0], "SIGSTOP");
  expect((await judge("ls")).reason).toContain("5 s");
  await judge("ls");

  const interrupted = judge(SLOW);
  process.kill(workersOf(process.pid)[0], "SIGKILL");
  expect((await interrupted).reason).toContain("Try it again");
  expect((await judge("ls")).decision).toBe("allow");
});

test("a worker ends after an idle minute", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  await judge("ls");
  expect(workersOf(process.pid)).toHaveLength(1);
  vi.advanceTimersByTime(60_000);
  vi.useRealTimers();
  await expect.poll(() => workersOf(process.pid)).toEqual([]);
});

test("a worker in the middle of an endless call ends after its parent is killed", async () => {
  const cases = ["ls", SLOW].map((command, id) => JSON.stringify({ id, request: "Go.", call: exec(command) }));
  const replay = launch([BIN, "review", "replay", join(folder({ cases: cases.join("\n") }), "cases"), "--json"]);
  await replay.says("plain_read");
  const [worker] = workersOf(replay.child.pid);
  expect(isRunning(worker)).toBe(true);
  replay.child.kill("SIGKILL");
  await expect.poll(() => isRunning(worker)).toBe(false);
});

test("while one host's call runs to the time limit, the gateway answers its owner and another host", async () => {
  const { home, says, tries, workspace } = await startHost();
  await home.reload({ principals: { other: { role: "host" } } });
  await says("Tidy my report.");
  let denial = "";
  const slow = tries(SLOW).then((told) => (denial = told));
  await expect.poll(() => workersOf(process.pid)).not.toEqual([]);

  await home.call("owner", "freeze", {});
  const call = { session: "chat", call_id: "1", ...exec("true"), workspace, home: workspace };
  expect(await home.call("other", "review.call", call)).toMatchObject({ reason_code: "no_request" });
  expect(denial).toBe("");
  expect(await slow).toContain("5 s");
});
