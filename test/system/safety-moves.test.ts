// Safety moves and openers when something breaks: the link to the gateway, a process, the disk or the device itself.
import { expect, onTestFinished, test } from "vitest";
import { startAdapter } from "../../adapters/devices/index.ts";
import { connect } from "../../client/index.ts";
import { readConfig } from "../../services/home/config.ts";
import { serverPids } from "../support/broker.ts";
import { runAdapter, up } from "../support/cli.ts";
import { configWith, devices, simulated, UNLOCK } from "../support/config.ts";
import { idsOf } from "../support/home.ts";
import { freePort, stallableLink } from "../support/net.ts";
import { startSafetyHome } from "../support/safety-home.ts";
import { refuseStoreWrites } from "../support/store.ts";

const [ON, OPEN, CLOSE] = ["on(water)", "open(garage)", "close(garage)"];
const SLOW = { timeout: 40_000 };

async function homeWithAdapterAway(changes = {}) {
  const port = await freePort();
  const away = { mesh: { listen: `127.0.0.1:${port}` }, adapters: { house: { remote: true } } };
  return { port, ...(await startSafetyHome(configWith(changes, away))) };
}

/** Starts the adapter behind a link that the test can cut. `edit` changes the adapter's copy of its section. */
async function homeWithLink(changes = {}, edit = () => {}) {
  const home = await homeWithAdapterAway(changes);
  const link = await stallableLink(home.port);
  const client = await connect({ credential: home.paths.credential("house"), url: `nats://127.0.0.1:${link.port}` });
  const section = readConfig(home.paths).adapters.get("house");
  edit(section);
  const adapter = startAdapter(section, home.paths.dir, home.log);
  onTestFinished(async () => {
    link.stall(false);
    await adapter.stop().finally(client.close);
  });
  await adapter.serve(client);
  await home.reaches("water", "off");
  return { ...home, link };
}

/** A second lock, which has no door to wait for. Once it has relocked, the adapter has had its chance at the first. */
const withWitness = (front_door) => devices({ front_door, witness: simulated("lock", { relock_after: "4s" }) });

async function unlockWitness(home) {
  await home.install({ action: "unlock(witness)", lease: "required", owner_override: true }, "witness");
  expect(await home.outcomeOf("unlock(witness)", "owner")).toBe("confirmed");
}

test("an adapter that is cut off relocks once, and the gateway then neither alarms nor locks again", async () => {
  const home = await homeWithLink(devices({ front_door: { relock_after: "3s" } }));
  await home.senses("door_contact", "shut", true);
  expect(await home.outcomeOf(UNLOCK)).toBe("confirmed");
  home.link.stall(true);
  await expect.poll(home.lockWrites).toEqual(["UNLOCK", "LOCK"]);

  home.link.stall(false);
  await expect.poll(() => home.ownMoves("relock")).toEqual(["lock(front_door) confirmed"]);
  const outcomesOfOrders = async () =>
    (await home.audit({ kind: "outcome" })).filter(({ requester_id }) => requester_id === "skillguard");
  await expect.poll(outcomesOfOrders, SLOW).toMatchObject([{ outcome: "canceled" }]);
  expect([home.lockWrites(), await home.alerts()]).toEqual([["UNLOCK", "LOCK"], []]);

  expect(await home.outcomeOf(UNLOCK)).toBe("confirmed");
  await expect.poll(home.orderedMoves).toEqual(["relock"]);
});

test("when the gateway is killed, its adapter shuts the valve and relocks after a hand, and reports both", async () => {
  const home = await homeWithAdapterAway(devices({ front_door: { relock_after: "1s", relock_on: "any" } }));
  await home.peer.say("door_contact", true, true);
  await home.restart(async () => {
    const gateway = await up(home.paths.dir);
    await runAdapter(home);
    gateway.child.kill("SIGKILL");
    await expect.poll(() => serverPids(home.paths.dir), { interval: 100 }).toEqual([]);

    await home.water.set("ON");
    await home.peer.say("kitchen", true);
    await expect.poll(() => home.water.writes).toEqual(["OFF"]);
    await home.peer.say("kitchen/status", "offline");
    await home.water.set("ON");
    await expect.poll(() => home.water.writes).toEqual(["OFF", "OFF"]);
    await home.turnByHand("unlocked");
    await expect.poll(home.lockWrites).toEqual(["LOCK"]);
  });

  await expect.poll(() => home.ownMoves("relock"), SLOW).toEqual(["lock(front_door) confirmed"]);
  expect(await home.ownMoves("off_when")).toEqual(["off(water) confirmed", "off(water) confirmed"]);
  expect(await home.obstacles(ON)).toEqual(["off_when"]);
  const alarms = (await home.audit({ kind: "alert" })).filter(({ subject }) => subject === "front_door");
  expect(alarms.map(({ reason }) => reason)).toEqual(["front_door went from locked to unlocked with no command"]);
  await home.pass(120);
  expect(await home.outcomeOf("off(water)")).toBe("confirmed");
  expect(await home.orderedMoves()).toEqual([]);
});

test.each([
  ["is open", (home) => home.peer.say("door_contact", false)],
  ["has gone offline", (home) => home.peer.say("door_contact/status", "offline")],
  ["gives no usable reading", (home) => home.peer.say("door_contact", "unavailable")],
])("an adapter that is cut off waits with its relock while the door's contact %s", async (_, spoil) => {
  const home = await homeWithLink(withWitness({ relock_after: "2s" }));
  await home.senses("door_contact", "shut", true);
  await unlockWitness(home);
  await home.outcomeOf(UNLOCK);
  home.link.stall(true);
  await spoil(home);
  await expect.poll(home.moves).toContain("lock(witness)");
  expect(home.lockWrites()).toEqual(["UNLOCK"]);

  await home.peer.say("door_contact/status", "online");
  await home.peer.say("door_contact", true);
  await expect.poll(home.lockWrites).toEqual(["UNLOCK", "LOCK"]);
});

test("an adapter that is cut off leaves a door alone if only the gateway hears its contact", async () => {
  const lock = withWitness({ relock_after: "2s", door_closed: "presence" });
  const home = await homeWithLink(lock);
  await home.observe("phone", "presence", true);
  await unlockWitness(home);
  await home.outcomeOf(UNLOCK);
  home.link.stall(true);
  await expect.poll(home.moves).toContain("lock(witness)");
  expect(home.lockWrites()).toEqual(["UNLOCK"]);

  home.link.stall(false);
  await expect.poll(home.lockWrites).toEqual(["UNLOCK", "LOCK"]);
});

test("an adapter that has restarted learns of a pending relock, and makes it without the gateway", async () => {
  const home = await homeWithAdapterAway(devices({ front_door: { relock_after: "1h" } }));
  await home.peer.say("door_contact", true, true);
  const first = await runAdapter(home);
  await home.outcomeOf(UNLOCK);
  first.child.kill("SIGKILL");
  await runAdapter(home);
  await home.peer.say("door_contact", false, true);
  await expect.poll(() => home.fact("shut")).toMatchObject({ value: false });
  await home.pass(3600);
  // Each command is claimed after a heartbeat that a wet sensor has asked for, so the adapter has the timer by now.
  await home.senses("kitchen", "leak", true);
  await home.outcomeOf("off(water)");

  await home.restart(async () => {
    await home.peer.say("door_contact", true, true);
    await expect.poll(home.lockWrites).toEqual(["UNLOCK", "LOCK"]);
  });
  await expect.poll(() => home.ownMoves("relock"), SLOW).toEqual(["lock(front_door) confirmed"]);
  expect(await home.orderedMoves()).toEqual([]);
});

test("a command that was queued before the leak is refused at its claim", async () => {
  const home = await homeWithAdapterAway();
  await home.command("owner", ON, { id: "r-1", wait: false });
  await home.observe("owner", "leak", true);
  await home.startAdapter();
  expect(await home.ended("r-1")).toMatchObject({ outcome: "refused", failed: [{ id: "off_when" }] });
  expect(home.water.writes).not.toContain("ON");
});

test("a Skill's override neither opens the valve during a leak nor presses an opener's relay", async () => {
  const home = await startSafetyHome();
  await home.call("owner", "skill.remove", { name: "test" });
  for (const [name, action] of Object.entries({ watering: ON, pressing: "pulse(button)" })) {
    const policies = [{ action, lease: "required", skill_override: true }];
    await home.install({ policies, transitions: [{ on: { fact: "presence", value: true }, run: action }] }, name);
  }
  await home.senses("kitchen", "leak", true);
  await home.observe("phone", "presence", true);
  expect((await home.audit({ kind: "decision" })).flatMap(idsOf).sort()).toEqual(["off_when", "opener"]);
});

test.each([
  ["its adapter's sensor", (home) => home.peer.say("kitchen", true)],
  ["a source that only the gateway hears", (home) => home.observe("owner", "leak", true).catch(() => {})],
])("on a full disk, a leak from %s shuts a stuck valve at a later attempt", async (_, leak) => {
  const home = await startSafetyHome(devices({ water: { confirm_within: "200ms" } }));
  await home.outcomeOf(ON);
  home.water.isStuck = true;
  const makeRoom = refuseStoreWrites(home);
  await leak(home);
  await expect.poll(() => home.water.writes.slice(0, 3)).toEqual(["ON", "OFF", "OFF"]);
  home.water.isStuck = false;
  await expect.poll(() => home.water.state, SLOW).toBe("OFF");

  makeRoom();
  expect(await home.alerts()).toContain("unknown water");
  await expect.poll(() => home.obstacles(ON).catch(String)).toEqual(["off_when"]);
});

test("the gateway shuts the valve through an adapter whose copy of the config has no off_when", async () => {
  const home = await homeWithLink({}, (section) => delete section.devices.get("water").off_when);
  await home.outcomeOf(ON);
  await home.senses("kitchen", "leak", true);
  await expect.poll(() => home.water.writes).toEqual(["ON", "OFF"]);
  expect(await home.orderedMoves()).toEqual(["off_when"]);
});

test("a program that reports the fact neither overrules a wet sensor nor is overruled by a dry one", async () => {
  const home = await startSafetyHome({ facts: { leak: { sources: ["kitchen", "bathroom", "owner", "phone"] } } });
  await home.senses("kitchen", "leak", true);
  await home.observe("phone", "leak", false);
  expect(await home.obstacles(ON)).toEqual(["off_when"]);

  await home.observe("phone", "leak", true);
  await home.senses("kitchen", "leak", false);
  expect(await home.obstacles(ON)).toEqual(["off_when"]);

  await home.observe("phone", "leak", false);
  await home.observe("phone", "leak", true, { age: 60 });
  expect(await home.obstacles(ON), "its newest report counts, and not the last to arrive").toEqual([]);
});

test("the owners are told when a valve that must be shut cannot be reached", async () => {
  const home = await homeWithAdapterAway();
  await home.observe("owner", "leak", true);
  const alertsLater = () => home.pass(10).then(home.alerts);
  await expect.poll(alertsLater).toContain("safety_waiting water");
});

test("a lock that stays jammed after a hand is tried three times, and no more", async () => {
  const lock = simulated("lock", { fault: "jam", relock_after: "1m", relock_on: "any" });
  const home = await startSafetyHome(devices({ shed: lock }));
  const report = (state) => home.call("house", "device.report", { device: "shed", state, live: true });
  await report("unlocked");
  await expect.poll(() => home.pass(20).then(home.moves)).toHaveLength(3);
  await report("unlocked");
  await home.pass(600);
  await home.observe("owner", "leak", true);
  await home.water.set("ON");
  await expect.poll(home.orderedMoves).toEqual(["relock", "relock", "relock", "off_when"]);
});

test("an opener whose door does not move is never pulsed again, and then waits out another travel", async () => {
  const home = await startSafetyHome(devices({ garage: { confirm_within: "3s" } }));
  await home.senses("garage_contact", "garage_shut", true);
  expect(await home.command("porter", OPEN)).toMatchObject({ outcome: "unknown" });
  expect([await home.obstacles(OPEN), await home.deviceState("garage")]).toEqual([["opener"], "closed"]);
  await home.pass(3);
  expect([await home.obstacles(OPEN), home.button.writes]).toEqual([[], ["ON", "OFF"]]);
});

test("an opener that loses its adapter and its gateway just after the pulse stays refused", async () => {
  const home = await homeWithAdapterAway();
  await home.peer.say("garage_contact", true, true);
  const adapter = await runAdapter(home);
  await expect.poll(() => home.obstacles(OPEN)).toEqual([]);
  await home.command("porter", OPEN, { id: "r-1", wait: false });
  await expect.poll(() => home.button.writes).toContain("ON");
  adapter.child.kill("SIGKILL");
  await home.restart();
  await runAdapter(home);
  await home.reaches("garage", "closed");

  expect((await home.ended("r-1")).outcome).toBe("unknown");
  expect((await home.tryOut(OPEN)).failed).toMatchObject([{ reason: expect.stringContaining("travelling") }]);
  await home.pass(40);
  expect(await home.obstacles(OPEN)).toEqual([]);
  expect(home.button.writes.filter((state) => state === "ON")).toHaveLength(1);
});

test("an adapter that crashed during an opener's pulse lets go of the button when it is back", async () => {
  const home = await homeWithAdapterAway(devices({ button: { pulse_for: undefined } }));
  await home.button.set("ON");
  await home.startAdapter();
  await expect.poll(() => home.button.writes).toEqual(["OFF"]);
});

test("an opener works by a contact that only the gateway hears", async () => {
  const home = await startSafetyHome(devices({ garage: { closed: "presence" } }));
  const positions = [false, true];
  home.peer.on("button/set", (state) => state === "ON" && home.observe("phone", "presence", positions.shift()));
  expect(await home.obstacles(OPEN)).toEqual(["opener"]);

  await home.observe("phone", "presence", true);
  expect(await home.outcomeOf(OPEN)).toBe("confirmed");
  expect(await home.obstacles(CLOSE)).toEqual(["opener"]);
  await home.pass(20);
  await home.observe("phone", "presence", false);
  expect([await home.outcomeOf(CLOSE), await home.outcomeOf(CLOSE)]).toEqual(["confirmed", "confirmed"]);
  expect([positions, await home.alerts()]).toEqual([[], []]);
});
