import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { commandsOn, doctorOn } from "../support/cli.ts";
import { devices, UNLOCK } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { freePort } from "../support/net.ts";
import { startAskingHome } from "../support/phones.ts";
import { fromCondaForge } from "./conda.ts";

let programs: string;
beforeAll(async () => {
  programs = await fromCondaForge("ntfy", "2.21.0");
});

/** A real server on loopback, with no web app and no upstream. Strangers can only write to the topic `private`. */
async function realNtfy() {
  const address = `127.0.0.1:${await freePort()}`;
  const dir = folder({ "server.yml": "{}" });
  const settings = {
    config: join(dir, "server.yml"),
    "listen-http": address,
    "web-root": "disable",
    "auth-file": join(dir, "users.db"),
    "auth-access": "*:private:write-only,*:closed:deny-all",
    "visitor-request-limit-exempt-hosts": "127.0.0.1",
  };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const server = spawn(join(programs, "ntfy"), ["serve", ...flags], { stdio: "ignore" });
  const ended = once(server, "close");
  onTestFinished(() => server.kill("SIGKILL") && ended);
  const url = `http://${address}`;
  await expect.poll(async () => (await fetch(`${url}/v1/health`)).status).toBe(200);

  /** What a phone that subscribes to a topic shows: the last message of each sequence. */
  async function screen(topic) {
    const lines = (await (await fetch(`${url}/${topic}/json?poll=1`)).text()).split("\n").filter(Boolean);
    const messages = lines.map((line) => JSON.parse(line));
    return [...new Map(messages.map((message) => [message.sequence_id ?? message.id, message])).values()];
  }

  /** Waits until the newest notification has this text. */
  async function shows(topic, text) {
    await expect.poll(async () => (await screen(topic)).at(-1)?.message).toContain(text);
    return (await screen(topic)).at(-1);
  }
  return { url, screen, shows };
}

const labelsOf = ({ actions = [] }) => actions.map(({ label }) => label);

/** Makes the request that ntfy's app makes for a button. */
async function tap({ actions }, wanted) {
  const { action, url, method, headers, body = "" } = actions.find(({ label }) => label === wanted);
  expect(action).toBe("http");
  return (await fetch(url, { method, headers, body: Buffer.from(body) })).status;
}

test("buttons answer a hold, and each phone's notification is replaced as the hold goes on", async () => {
  const ntfy = await realNtfy();
  const home = await startAskingHome({
    ...devices({ front_door: { label: "Haustür" } }),
    notify: [
      { ntfy: `${ntfy.url}/owner`, owner: "owner" },
      { ntfy: `${ntfy.url}/sam`, owner: "sam" },
    ],
  });

  await home.ask("a");
  const [mine, sams] = [await ntfy.shows("owner", "Haustür"), await ntfy.shows("sam", "Haustür")];
  expect([mine.priority, labelsOf(mine)]).toEqual([4, ["Approve", "Reject"]]);
  await home.observe("phone", "presence", false);
  expect(await tap(mine, "Approve")).toBe(409);
  const refused = await ntfy.shows("owner", "Your answer did nothing, because presence is false");
  await home.observe("phone", "presence", true);
  expect(await tap(refused, "Approve")).toBe(200);
  expect((await home.ended("a")).outcome).toBe("confirmed");
  const over = await ntfy.shows("sam", "owner approved it");
  expect([over.priority, labelsOf(over)]).toEqual([2, []]);
  expect(await tap(sams, "Reject")).toBe(410);
  await ntfy.shows("sam", "too late");
  expect(await ntfy.screen("sam")).toHaveLength(1);

  await home.ask("b", "on(lamp)");
  expect(await tap(await ntfy.shows("sam", "0 of 2"), "Approve")).toBe(200);
  expect(labelsOf(await ntfy.shows("sam", "1 of 2 (sam)"))).toEqual(["Reject"]);
  const run = commandsOn(home.paths.dir);
  expect((await run("approval", "approve", "b", "--as", "sam")).json).toMatchObject({ already_approved: true });
  expect(await tap(await ntfy.shows("owner", "1 of 2 (sam)"), "Reject")).toBe(200);
  await ntfy.shows("sam", "owner rejected it");
  expect(home.moves()).toEqual([UNLOCK]);
});

test("notify test reports each target, and doctor tells a private topic from an open one", async () => {
  const ntfy = await realNtfy();
  const home = await startAskingHome({
    notify: [
      { ntfy: `${ntfy.url}/open`, owner: "owner" },
      { ntfy: `${ntfy.url}/private`, owner: "sam" },
      { ntfy: `${ntfy.url}/closed` },
      { webhook: `http://127.0.0.1:${await freePort()}/` },
    ],
  });
  expect(await commandsOn(home.paths.dir)("notify", "test")).toMatchObject({
    code: 1,
    json: {
      targets: [
        { status: "ok", owner: "owner" },
        { status: "ok", owner: "sam" },
        { status: "fail", detail: "it answered 403", fix: expect.stringContaining("token_file") },
        { status: "fail", detail: "it did not answer (ECONNREFUSED)" },
      ],
    },
  });
  const { message } = await ntfy.shows("open", "This is a test");
  expect(await (await fetch(/http\S+$/.exec(message)[0])).text()).toContain("Skillguard can be reached");

  const { notify_topics } = await doctorOn(home.paths.dir);
  expect(notify_topics).toMatchObject({ status: "warn", detail: expect.stringContaining("owner's ntfy topic") });
  expect(notify_topics.detail).not.toContain("sam");
});
