// A cover's `stop` when something is wrong: a freeze, a restart, or a cover that does not obey.
import { expect, test } from "vitest";
import { BRIEFLY, openDevices } from "../adapter/open-devices.ts";
import { entity, fakeHomeAssistant, TOKEN } from "../fakes/home-assistant.ts";
import { runAdapter } from "../support/cli.ts";
import { ADAPTER_AWAY, configWith, devices, simulated } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";
import { freePort } from "../support/net.ts";

const [OPEN, STOP] = ["open(blind)", "stop(blind)"];

/** Starts a home whose blind is on its way up, and will be for an hour. Its adapter is a process of its own. */
async function homeWithMovingBlind(keys = {}) {
  const blind = simulated("cover", { moves_in: "1h", confirm_within: "2h", ...keys });
  const mesh = { listen: `127.0.0.1:${await freePort()}` };
  const home = await startHome({ mesh, ...configWith(devices({ blind }), ADAPTER_AWAY) }, { skills: [] });
  await home.install({ policies: [OPEN, STOP].map((action) => ({ action, lease: "required", owner_override: true })) });
  await home.grant({ scope: [STOP] });
  const adapter = await runAdapter(home);
  await home.command("owner", OPEN, { id: "opening", wait: false });
  await expect.poll(home.moves).toEqual([OPEN]);
  return { ...home, adapter };
}

test("a stop that is blocked leaves the cover moving, and an owner's stop works in a freeze", async () => {
  const home = await homeWithMovingBlind();
  expect(idsOf(await home.command("butler", STOP))).toEqual(["lease"]);
  await home.call("owner", "suspend", { id: "porter" });
  await home.call("owner", "freeze");
  expect(idsOf(await home.command("porter", STOP))).toEqual(["frozen", "suspended"]);
  expect([home.moves(), await home.deviceState("blind")]).toEqual([[OPEN], "moving"]);

  expect((await home.command("owner", STOP)).outcome).toBe("confirmed");
  expect([home.moves(), (await home.ended("opening")).outcome]).toEqual([[OPEN, STOP], "failed"]);
});

test("stop reaches a cover that has been moving since before the gateway restarted", async () => {
  const home = await homeWithMovingBlind();
  await home.restart();
  expect((await home.ended("opening")).outcome).toBe("unknown");
  await home.command("porter", STOP, { id: "stopping", wait: false });
  await expect.poll(home.moves).toEqual([OPEN, STOP]);
  expect((await home.ended("stopping")).outcome).toBe("confirmed");
});

test("stop reaches a cover whose adapter has crashed during the move, and the move is not made again", async () => {
  const home = await homeWithMovingBlind();
  home.adapter.child.kill("SIGKILL");
  await runAdapter(home);
  expect((await home.command("porter", STOP)).outcome).toBe("confirmed");
  expect(home.moves()).toEqual([OPEN, STOP]);
});

test("a stop that goes unanswered does not hold up the next stop", async () => {
  const home = await homeWithMovingBlind({ fault: "silent" });
  await home.command("porter", STOP, { wait: false });
  await expect.poll(home.moves).toEqual([OPEN, STOP]);
  await home.command("porter", STOP, { wait: false });
  await expect.poll(home.moves).toEqual([OPEN, STOP, STOP]);
});

/** Opens a garage door that has no position, and starts it on its way up. */
async function risingDoor(keys = {}) {
  const ha = await fakeHomeAssistant({ "cover.it": "closed" });
  const section = {
    home_assistant: { url: ha.url, token_file: "token" },
    devices: { it: entity("cover.it", { kind: "cover", ...keys }) },
  };
  const { it } = await openDevices(section, { token: TOKEN });
  ha.onCall = () => void ha.set("cover.it", "opening");
  const opening = it.outcomeOf("open");
  await it.shows({ isMoving: true });
  return { ha, it, opening };
}

test("a stop that the cover refuses leaves the move before it to end by itself", async () => {
  const { ha, it, opening } = await risingDoor();
  ha.onCall = () => {
    throw Object.assign(new Error("no such service"), { code: "not_found" });
  };
  expect(await it.outcomeOf("stop")).toBe("failed");
  ha.set("cover.it", "open");
  expect(await opening).toBe("confirmed");
});

test("a stop that is not confirmed leaves the move before it unknown too", async () => {
  const { it, opening } = await risingDoor(BRIEFLY);
  expect([await it.outcomeOf("stop"), await opening]).toEqual(["unknown", "unknown"]);
});

test("a cover that says open where it was stopped does not confirm the move before", async () => {
  const { ha, it, opening } = await risingDoor();
  ha.onCall = () => void ha.set("cover.it", "open");
  expect([await it.outcomeOf("stop"), await opening]).toEqual(["confirmed", "failed"]);
});
