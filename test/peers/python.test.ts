import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { devices, simulated, UNLOCK } from "../support/config.ts";
import { folder, ROOT } from "../support/files.ts";
import { startHome } from "../support/home.ts";
import { freePort } from "../support/net.ts";
import { cached, fillOnce } from "./conda.ts";

const PAGE = readFileSync(join(ROOT, "docs/how-to/write-a-python-agent.md"), "utf8");
const [, REQUIREMENT, VERSION] = /pip install '(.+==(.+))'/.exec(PAGE);
const [, PROGRAM] = /```python\n(.*?)```/s.exec(PAGE);
const VENV = cached(`nats-py-${VERSION}`);
const BUTLER_DELEGATES = { principals: { butler: { may_message: ["porter"] } } };

beforeAll(() =>
  fillOnce(VENV, () => {
    const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });
    run(process.env.PYTHON ?? "python3", "-m", "venv", VENV);
    run(join(VENV, "bin/pip"), "install", "--quiet", "--disable-pip-version-check", REQUIREMENT);
  }),
);

async function startPorter(home) {
  const script = join(folder({ "porter.py": PROGRAM }), "porter.py");
  const child = spawn(join(VENV, "bin/python"), [script, home.paths.credential("porter")]);
  const ended = once(child, "close");
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
  const kill = () => child.kill("SIGKILL") && ended;
  onTestFinished(kill);
  await expect.poll(() => said).toContain("porter is waiting for tasks");
  return { kill, ended, said: () => said };
}

const delegate = (home, task_id, from = "butler") =>
  home.send(from, { type: "delegation", recipient_id: "porter", task_id, context_id: "visit", hop_count: 0 });

const endOf = async (home, id, from = "butler") => (await home.call(from, "task.get", { id, wait_sec: 60 })).task_state;

test("the page's agent reports a block, and opens the door once it may", async () => {
  const home = await startHome(BUTLER_DELEGATES);
  const mail = await home.inboxOf("butler");
  const porter = await startPorter(home);

  await delegate(home, "early");
  expect(await endOf(home, "early")).toBe("failed");
  expect(home.moves()).toEqual([]);

  await home.welcome();
  await delegate(home, "welcome");
  expect(await endOf(home, "welcome")).toBe("completed");
  expect(home.moves()).toEqual([UNLOCK]);
  await expect
    .poll(() => mail.map(({ payload }) => payload.text))
    .toEqual([expect.stringContaining("porter holds no lease"), "confirmed"]);
  expect(await home.audit({ kind: "decision" })).toContainEqual(
    expect.objectContaining({ actor: "porter", action: UNLOCK, decision: "allow", origin_id: "butler" }),
  );
  expect(porter.said()).not.toContain("trying again");
});

test("it works through the tasks that waited for it: one canceled, and two that share the longest id", async () => {
  const home = await startHome(BUTLER_DELEGATES);
  const id = "x".repeat(128);
  await home.welcome();
  await delegate(home, "withdrawn");
  await home.send("butler", { type: "cancel", recipient_id: "porter", task_id: "withdrawn" });
  for (const from of ["butler", "owner"]) await delegate(home, id, from);

  await startPorter(home);
  for (const from of ["butler", "owner"]) expect(await endOf(home, id, from)).toBe("completed");
  expect(home.moves()).toEqual([UNLOCK, UNLOCK]);
});

test("killed in the middle of a task, it answers after a restart and moves the door once", async () => {
  const home = await startHome({
    ...BUTLER_DELEGATES,
    ...devices({ front_door: simulated("lock", { moves_in: "5s" }) }),
  });
  const first = await startPorter(home);
  await home.welcome();
  await delegate(home, "interrupted");
  await expect.poll(home.moves).toEqual([UNLOCK]);
  await first.kill();

  await startPorter(home);
  expect(await endOf(home, "interrupted")).toBe("completed");
  expect(home.moves()).toEqual([UNLOCK]);
});

test("it outlives a restart of the gateway", async () => {
  const home = await startHome({ ...BUTLER_DELEGATES, mesh: { listen: `127.0.0.1:${await freePort()}` } });
  await startPorter(home);
  await home.restart();
  await home.welcome();
  await delegate(home, "later");
  expect(await endOf(home, "later")).toBe("completed");
});
