import { expect, test } from "vitest";
import { startSafetyHome } from "../support/safety-home.ts";

const [OPEN, CLOSE] = ["open(garage)", "close(garage)"];

test("an opener pulses once, only for a door that is at rest in the other position", async () => {
  const home = await startSafetyHome();
  const pulses = () => home.button.writes.filter((state) => state === "ON").length;
  const reasonFor = async (action, id) => (await home.tryOut(action, id)).failed.map(({ reason }) => reason).join();
  // The first pulse opens the door, and the second closes it.
  home.peer.on("button/set", (state) => state === "ON" && home.peer.say("garage_contact", pulses() === 2));

  expect(await reasonFor(OPEN, "owner")).toContain("the contact of garage has not been heard");
  expect(await reasonFor("pulse(button)")).toBe(
    "button is the relay of the opener garage. Send open(garage) or close(garage) instead",
  );
  expect(await home.obstacles("stop(garage)")).toEqual(["action"]);

  await home.senses("garage_contact", "garage_shut", true);
  expect(await home.command("porter", CLOSE)).toMatchObject({ outcome: "confirmed", reason: "it was closed already" });
  expect(pulses()).toBe(0);

  const burst = await Promise.all(["porter", "butler", "owner"].map((id) => home.outcomeOf(OPEN, id)));
  expect(burst.filter((outcome) => outcome === "confirmed")).toHaveLength(1);
  expect([pulses(), await home.deviceState("garage")]).toEqual([1, "open"]);

  home.clock.step(3600);
  expect(await reasonFor(CLOSE)).toMatch(/^garage may still be travelling.* Try again in \d+ s$/);
  await home.pass(20);
  expect(await home.outcomeOf(CLOSE)).toBe("confirmed");
  expect(await home.obstacles(OPEN), "a door that has closed is at rest").toEqual([]);
  expect([pulses(), await home.alerts()]).toEqual([2, []]);

  await home.senses("garage_contact", "garage_shut", false);
  expect(await home.obstacles(CLOSE), "a hand has opened it").toEqual(["opener"]);
  await home.pass(20);
  expect(await home.obstacles(CLOSE)).toEqual([]);

  await home.restart();
  await home.pass(60);
  expect(await reasonFor(CLOSE), "it may have closed while nobody listened").toContain("has not been heard");
  await home.peer.say("garage_contact", false);
  await expect.poll(() => reasonFor(CLOSE)).toContain("may still be travelling");
  await home.pass(20);
  expect(await home.obstacles(CLOSE)).toEqual([]);

  await home.button.set("ON");
  await expect.poll(() => home.obstacles(CLOSE), { message: "a hand has pressed the button" }).toEqual(["opener"]);
  expect(pulses()).toBe(2);
});
