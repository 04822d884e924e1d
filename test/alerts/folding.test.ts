import { expect, test } from "vitest";
import { createAlertFolding } from "../../core/alerts/folding.ts";
import { DAY, HOUR, MINUTE } from "../../core/base/time.ts";

const JAM = { cause: "failed", subject: "front_door", reason: "it jammed", priority: "high" };
const SMOKE = { cause: "custom", subject: "smoke", reason: "smoke is true", priority: "high" };

function startFolding(topics = 1) {
  let now = 0;
  const folding = createAlertFolding(
    () => now,
    () => topics,
  );
  function pass(seconds) {
    now += seconds;
    return folding.takeDue();
  }
  return { add: folding.add, pass };
}

test("the first alert goes at once, and its repeats go as one message with their count", () => {
  const { add, pass } = startFolding();
  expect(Array.from({ length: 50 }).flatMap(() => add(JAM) ?? [])).toEqual([{ alert: JAM }]);
  expect(pass(59)).toEqual([]);
  expect(pass(1)).toMatchObject([{ alert: JAM, folded: { count: 49 } }]);
  expect(pass(2 * MINUTE)).toEqual([]);
  expect(add(JAM)).toEqual({ alert: JAM });
});

test.each([{ subject: "back_door" }, { cause: "unknown" }, { reason: "its battery is flat" }, { priority: "high" }])(
  "an alert that differs by %j is not folded",
  (difference) => {
    const { add } = startFolding();
    const first = { ...JAM, priority: "normal" };
    add(first);
    expect(add(first)).toBeUndefined();
    expect(add({ ...first, ...difference })).toBeDefined();
  },
);

test("reasons that differ only by a number are repeats, but ids that differ by a digit are not", () => {
  const { add } = startFolding();
  const isSent = (reason) => add({ ...JAM, reason }) !== undefined;
  expect(["it is 15.5", "it is -2", "by agent-1", "by agent-2"].map(isSent)).toEqual([true, false, true, true]);
});

test.each([1, 3])("a day's flood to %i topics leaves room for a smoke alarm and a jammed lock", (topics) => {
  const { add, pass } = startFolding(topics);
  let sent = 0;
  for (let minute = 0; minute < DAY / MINUTE; minute += 5) {
    for (let index = 0; index < 20; index++) {
      const noise = { cause: "unexpected_move", subject: `lamp${index}`, reason: `move${minute}` };
      const alerts = [
        { ...noise, priority: "low" },
        { ...noise, priority: "normal" },
        { ...noise, subject: "gate", priority: "high" },
      ];
      sent += alerts.flatMap((alert) => add(alert) ?? []).length;
    }
    sent += pass(5 * MINUTE).length;
  }
  expect(sent * topics).toBeLessThanOrEqual(125);
  expect([add(SMOKE), add(JAM)]).toEqual([{ alert: SMOKE }, { alert: JAM }]);
});

test("an alert that does not fit its budget is sent later, and not lost", () => {
  const { add, pass } = startFolding();
  const lamps = Array.from({ length: 20 }, (_, index) => ({ ...JAM, subject: `lamp${index}`, priority: "low" }));
  const atOnce = lamps.flatMap((alert) => add(alert) ?? []);
  expect(atOnce).toHaveLength(15);
  expect([...atOnce, ...pass(9 * HOUR)].map(({ alert }) => alert)).toEqual(lamps);
});

test("an agent that sets off one of the owner's high alerts all day cannot use up what a push service carries", () => {
  const { add, pass } = startFolding();
  const unlocked = { ...SMOKE, subject: "porter_in", reason: "unlock(front_door) was carried out by porter" };
  let sent = 0;
  for (let second = 0; second < DAY; second += 61) sent += (add(unlocked) ? 1 : 0) + pass(61).length;
  expect(sent).toBeLessThanOrEqual(60);
  expect(add(SMOKE)).toEqual({ alert: SMOKE });
});

test.each(["normal", "low"])("an owner's %s alert goes at once, after others have used up its budget", (priority) => {
  const { add } = startFolding();
  for (let index = 0; index < 30; index++) add({ ...JAM, subject: `lamp${index}`, priority });
  const leak = { ...SMOKE, subject: "leak", priority };
  expect(add(leak)).toEqual({ alert: leak });
});
