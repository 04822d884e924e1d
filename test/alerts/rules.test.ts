import { expect, test } from "vitest";
import { priorityOf } from "../../core/alerts/priority.ts";
import { alertOnFact, alertsOnMove, standingAlerts } from "../../core/alerts/rules.ts";
import { labelledAction } from "../../core/base/labels.ts";
import { UNLOCK } from "../support/config.ts";
import { houseWith } from "./support.ts";

test.each([
  [{ fact: "presense", value: true }, 'unknown fact "presense". Did you mean "presence"?'],
  [{ fact: "presence" }, "when needs the key value"],
  [{ fact: "presence", value: "yes" }, 'presence is never "yes"'],
  [{ fact: "deny_mode", value: "vacaton" }, 'Did you mean "vacation"?'],
  [{ fact: "presence", below: 3 }, "presence is a boolean, and not a number"],
  [{ fact: "battery", bellow: 3 }, 'Did you mean "below"?'],
  [{ fact: "battery", below: 0 }, "battery is never below 0"],
  [{ fact: "battery", above: 100 }, "battery is never above 100"],
  [{ fact: "battery", below: 80, above: 20 }, "Swap the two"],
  [{ fact: "battery", below: 20, value: 5 }, "Make two alerts"],
  [{ fact: "presence", value: true, by: "porter" }, "by does not go with fact"],
  [{ action: "unlock(frnt_door)" }, 'Did you mean "front_door"?'],
  [{ action: "pulse(lamps)" }, "pulse(lamps) includes pulse(spot)"],
  [{ action: UNLOCK, by: "portr" }, 'Did you mean "porter"?'],
  [{ cause: "brust" }, "unknown cause"],
  [{ subject: "lampz" }, 'Did you mean "lamp'],
  [{ cause: "burst", subject: "front_door" }, 'unknown subject of burst "front_door"'],
  [{ cause: "failed", count: 3 }, "count and within are for cause: burst"],
  [{}, "when needs a fact, an action, a cause or a subject"],
  ["smoke", "must be like { fact: smoke, value: true }"],
])("the entry %j is refused, with its line", (when, message) => {
  const load = () =>
    houseWith([
      { when: { subject: "lamp" }, priority: "low" },
      { when, priority: "high" },
    ]);
  expect(load).toThrow(message);
  expect(load).toThrow(/^skillguard.yaml:3:\d+ /);
});

test("an entry that changes nothing, a repeated id and a misplaced silent_after are refused", () => {
  const rule = { id: "door", when: { action: UNLOCK } };
  expect(() => houseWith([{ when: { cause: "failed" } }])).toThrow("Give it a priority");
  expect(() => houseWith([rule, rule])).toThrow('another alert has the id "door"');
  expect(() => houseWith([], { principals: { porter: { silent_after: "1h" } } })).toThrow("is for sensors");
  const idle = { principals: { tag: { role: "sensor", silent_after: "1h" } } };
  expect(() => houseWith([], idle)).toThrow("tag has no fact to report");
});

test.each([
  [{ fact: "presence", value: false }, false, "presence is false"],
  [{ fact: "presence", value: false }, true, undefined],
  [{ fact: "battery", below: 15 }, 0, "Battery is 0 %, which is below 15 %"],
  [{ fact: "battery", below: 15 }, 15, undefined],
  [{ fact: "battery", below: 15, above: 90 }, 95, "Battery is 95 %, which is above 90 %"],
  [{ fact: "battery", value: 0 }, 0, "Battery is 0 %"],
  [{ fact: "at_home", value: "sam" }, ["alex", "sam"], 'at_home has "sam"'],
  [{ fact: "at_home", value: "sam" }, ["alex"], undefined],
])("%j with the value %j gives the reason %j", (when, value, reason) => {
  const config = houseWith([{ when }]);
  expect(alertOnFact(config.alerts[0], value, config)?.reason).toBe(reason);
});

test("an action's alert covers the members of a group, and a command that is sent on the named agent's behalf", () => {
  const config = houseWith([{ when: { action: "on(lamps)" } }, { when: { action: UNLOCK, by: "porter" } }]);
  const raised = (action, requester, origin = requester) =>
    alertsOnMove({ action, requester, origin }, config).map(({ subject, priority }) => `${subject} ${priority}`);
  expect(raised("on(spot)", "owner")).toEqual(["rule0 normal"]);
  expect(raised("off(spot)", "owner")).toEqual([]);
  expect(raised(UNLOCK, "butler")).toEqual([]);
  expect(raised(UNLOCK, "butler", "porter")).toEqual(["rule1 high"]);
});

test.each([
  ["unexpected_move", "front_door", "high"],
  ["unexpected_move", "valve", "normal"],
  ["unexpected_move", "lamp", "low"],
  ["failed", "front_door", "high"],
  ["unknown", "valve", "high"],
  ["failed", "lamp", "normal"],
  ["failed", "spot", "low"],
  ["adapter_silent", "house", "high"],
  ["adapter_silent", "shed", "normal"],
])("%s of %s has the priority %s", (cause, subject, priority) => {
  expect(priorityOf({ cause, subject }, houseWith())).toBe(priority);
});

test("the first entry that matches sets the priority, and leaves the owner's own alerts alone", () => {
  const config = houseWith([
    { when: { cause: "failed", subject: "lamp" }, priority: "high" },
    { when: { subject: "lamps" }, priority: "mute" },
    { when: { cause: "failed" }, priority: "low" },
    { when: { cause: "skill_loop", subject: "heating" }, priority: "mute" },
  ]);
  const of = (cause, subject) => priorityOf({ cause, subject }, config);
  expect([of("failed", "lamp"), of("unknown", "lamp"), of("failed", "spot")]).toEqual(["high", "mute", "mute"]);
  expect([of("failed", "front_door"), of("unknown", "front_door")]).toEqual(["low", "high"]);
  expect([of("skill_loop", "heating"), of("custom", "lamp")]).toEqual(["mute", "normal"]);
});

test("the standing alerts are those that are reported to hold and are not muted, the loudest first", () => {
  const config = houseWith([
    { when: { fact: "battery", below: 20 }, priority: "low" },
    { when: { fact: "battery", below: 10 }, priority: "high" },
    { when: { fact: "battery", below: 5 } },
    { when: { fact: "battery", below: 15 }, priority: "mute" },
    { when: { action: UNLOCK } },
  ]);
  const idsAt = (seen) => standingAlerts(config, (fact) => (fact === "battery" ? seen : undefined)).map(({ id }) => id);
  expect(idsAt({ value: 8, source: "phone" })).toEqual(["rule1", "rule0"]);
  expect([idsAt({ value: 8 }), idsAt(undefined)]).toEqual([[], []]);
});

test.each([
  [{ label: "Garage door", room: "Garage" }, "open(side_gate): Garage door"],
  [{ label: "Hallway gate", room: "Hall" }, "open(side_gate): Hallway gate (Hall)"],
  [{ room: "Yard" }, "open(side_gate): side_gate (Yard)"],
  [{ room: "Side" }, "open(side_gate)"],
])("a name says its room once: %j", (display, words) => {
  expect(labelledAction("open(side_gate)", display)).toBe(words);
});
