import { expect, test } from "vitest";
import { idsOf } from "../support/home.ts";
import { startSafetyHome } from "../support/safety-home.ts";

const ON = "on(water)";

test("a leak shuts the valve in a freeze, and nothing opens it until every sensor is dry", async () => {
  const home = await startSafetyHome();
  await home.reaches("water", "off");
  expect(await home.outcomeOf(ON)).toBe("confirmed");

  await home.call("owner", "freeze");
  await home.senses("kitchen", "leak", true);
  await expect.poll(() => home.ownMoves("off_when")).toEqual(["off(water) confirmed"]);
  await home.call("owner", "thaw");

  expect((await home.command("owner", ON)).failed).toEqual([
    {
      id: "off_when",
      reason: "water must stay off while leak is true. It can be switched on after kitchen reports another value",
    },
  ]);
  const burst = await Promise.all([ON, "pulse(water)", ON].map((action) => home.command("porter", action)));
  expect(burst.map(idsOf)).toEqual([["off_when"], ["off_when"], ["off_when"]]);
  expect(await home.obstacles("off(water)")).toEqual([]);

  await home.senses("bathroom", "leak", false);
  await home.peer.say("kitchen", "unavailable");
  home.clock.step(-3600);
  await home.restart();
  expect(await home.obstacles(ON), "the wet sensor is silent, and a dry one has spoken since").toEqual(["off_when"]);

  await home.water.set("ON");
  await expect.poll(() => home.ownMoves("off_when")).toHaveLength(2);
  expect(home.water.writes).toEqual(["ON", "OFF", "OFF"]);

  await home.senses("kitchen", "leak", false);
  expect(await home.outcomeOf(ON)).toBe("confirmed");
  expect(await home.orderedMoves(), "the adapter needed no order").toEqual([]);

  await home.senses("kitchen", "leak", true);
  await home.reaches("water", "off");
  await home.observe("owner", "leak", false);
  expect(await home.outcomeOf(ON), "an owner who is a source overrules the sensors").toBe("confirmed");

  await home.observe("owner", "leak", true);
  await home.reaches("water", "off");
  expect(await home.orderedMoves(), "only the gateway hears an owner").toEqual(["off_when"]);
});
