import { expect, test } from "vitest";
import { devices } from "../support/config.ts";
import { startSafetyHome } from "../support/safety-home.ts";

test("with relock_on: any, a door that a hand unlocks is relocked once it has closed", async () => {
  const home = await startSafetyHome(devices({ front_door: { relock_after: "2m", relock_on: "any" } }));
  await home.reaches("front_door", "locked");
  await home.senses("door_contact", "shut", false);
  await home.turnByHand("unlocked");
  await home.reaches("front_door", "unlocked");

  await home.pass(120);
  await expect.poll(home.alerts).toContain("safety_waiting front_door");
  expect(home.lockWrites()).toEqual([]);

  await home.senses("door_contact", "shut", true);
  await home.reaches("front_door", "locked");
  expect([home.lockWrites(), await home.orderedMoves()]).toEqual([["LOCK"], ["relock"]]);
});
