import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../client/index.ts";
import { homeAt } from "../../services/home/layout.ts";
import { up } from "../support/cli.ts";
import { configWith, UNLOCK } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { idsOf } from "../support/home.ts";

const FRESH_FOR = 2;

test("an observation that waited while the gateway was paused is not fresh", async () => {
  const home = homeAt(folder({ "skillguard.yaml": configWith() }));
  const { child } = await up(home.dir);
  const [owner, phone, porter] = await Promise.all(
    ["owner", "phone", "porter"].map((id) => connect({ credential: home.credential(id) })),
  );
  for (const client of [owner, phone, porter]) onTestFinished(client.close);
  const guards = [{ id: "fresh", field: "state.presence_observed_at", op: "fresher_than", duration_sec: FRESH_FOR }];
  await owner.call("skill.add", { name: "door", policy: JSON.stringify({ action: UNLOCK, guards }), confirm: true });

  child.kill("SIGSTOP");
  const observed = phone.call("observe", { fact: "presence", value: true });
  // The pause is the fault under test, and a real one takes real time.
  await sleep((FRESH_FOR + 1) * 1000);
  child.kill("SIGCONT");
  await observed;
  expect(idsOf(await porter.command(UNLOCK))).toEqual(["fresh"]);
});
