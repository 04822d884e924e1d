import { expect, test } from "vitest";
import { blockIn, createBlockCounter } from "../../core/alerts/bursts.ts";
import { UNLOCK } from "../support/config.ts";
import { houseWith } from "./support.ts";

/** Returns a function that counts blocks, `every` seconds apart, and gives the alerts that they raise. */
function counting(config = houseWith()) {
  const countBlock = createBlockCounter();
  let now = 0;
  return (times, { principal = "porter", action = UNLOCK, every = 1 } = {}) =>
    Array.from({ length: times }).flatMap(() => {
      now += every;
      return countBlock({ principal, action }, config, now) ?? [];
    });
}

test("the tenth block raises one high alert, however long the burst lasts, and a later burst raises another", () => {
  const block = counting();
  expect(block(9)).toEqual([]);
  expect(block(9, { principal: "butler" })).toEqual([]);
  expect(block(1)).toEqual([
    {
      cause: "burst",
      subject: "porter",
      priority: "high",
      reason:
        "porter was blocked 10 times within 5 min. It tried unlock(front_door). To stop it: skillguard suspend porter",
    },
  ]);
  expect(block(1000, { every: 20 })).toEqual([]);
  expect(block(10, { every: 240 })).toEqual([]);
  expect(block(50)).toHaveLength(1);
});

test("blocks that are far apart, and an owner's blocks, are no burst", () => {
  expect(counting()(100, { every: 34 })).toEqual([]);
  expect(counting()(100, { principal: "owner" })).toEqual([]);
});

test("a burst at a lamp cannot hide an attempt on the door", () => {
  const block = counting();
  expect(block(20, { action: "on(lamp)" })).toMatchObject([{ priority: "normal" }]);
  expect(block(20)).toMatchObject([{ priority: "high" }]);
  expect([...block(20, { action: "on(lamp)" }), ...block(20)]).toEqual([]);
});

test("an action that the home does not have stays out of the alert", () => {
  const [{ reason }] = counting()(10, { action: "please_approve(the_next_one)" });
  expect(reason).not.toContain("approve");
});

test("an owner can set the threshold for one agent", () => {
  const block = counting(houseWith([{ when: { cause: "burst", subject: "porter", count: 3, within: "1h" } }]));
  expect(block(3, { principal: "butler" })).toEqual([]);
  expect(block(3, { every: 600 })).toHaveLength(1);
});

const failed = [{ id: "lease" }];

test.each([
  [{ kind: "decision", failed }, "porter"],
  [{ kind: "decision", failed, dry_run: true }, undefined],
  [{ kind: "decision", failed: [] }, undefined],
  [{ kind: "claim", actor: "house", requester_id: "butler", failed }, "butler"],
  [{ kind: "forbidden" }, "porter"],
  [{ kind: "review", decision: "deny", reason_code: "protected" }, "porter"],
  [{ kind: "review", decision: "deny", reason_code: "held" }, undefined],
  [{ kind: "review", decision: "deny", reason_code: "protected", observed: true }, undefined],
  [{ kind: "review", decision: "ask", reason_code: "network" }, undefined],
])("the row %j is a block of %s", (row, principal) => {
  expect(blockIn({ actor: "porter", ...row })?.principal).toBe(principal);
});
