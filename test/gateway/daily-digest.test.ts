import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { formatTime } from "../../core/base/dates.ts";
import { DAY, HOUR, MINUTE } from "../../core/base/time.ts";
import { loadConfig } from "../../core/config/load.ts";
import { createDigestBuilder } from "../../core/digest/index.ts";
import { createDailyPush } from "../../services/gateway/digest/daily-push.ts";
import { configWith } from "../support/config.ts";
import { memoryLog } from "../support/home.ts";

const NTFY = "https://ntfy.example/home";
const load = (changes) => loadConfig(JSON.stringify(configWith(changes)), "skillguard.yaml");
const asking = (digest_at) => ({ timezone: "Europe/London", digest_at, notify: [{ ntfy: NTFY, events: ["digest"] }] });

/** Runs the job alone, on a clock that is moved by hand. What it stores lasts through `restart`. */
function schedule(changes, start) {
  const rows = new Map();
  const state = { now: Date.parse(start) / 1000, config: load(changes), isSynchronised: true, writes: 0 };
  const [pushes, hoursCovered] = [[], []];
  const context = {
    store: { clockTriggers: { get: (key) => rows.get(key), put: (key, row) => rows.set(key, row) } },
    journal: { writeUrgently: (_, work) => ++state.writes && work() },
    clock: { now: () => state.now, synchronised: () => state.isSynchronised },
    log: memoryLog(),
    config: () => state.config,
  };
  async function make({ since }) {
    hoursCovered.push((state.now - since) / HOUR);
    return createDigestBuilder(state.config, since, state.now).finish();
  }
  const notifier = { send: ({ at }) => pushes.push(formatTime(at, "Europe/London").slice(5, 16)) };
  let [stopping, job] = [];

  function restart() {
    stopping?.abort();
    stopping = new AbortController();
    job = createDailyPush(context, { make, notifier, signal: stopping.signal });
  }

  async function run(seconds, beforeEachTick = () => {}) {
    for (const end = state.now + seconds; state.now < end; state.now += 30 * MINUTE) {
      beforeEachTick();
      job();
      job();
      await nextTurn();
    }
  }

  restart();
  return Object.assign(state, { pushes, hoursCovered, restart, run, tick: () => job() });
}

test("a config that does not ask for the digest gets no push, and causes no write", async () => {
  const home = schedule({ notify: [{ ntfy: NTFY }] }, "2027-03-01T00:00Z");
  await home.run(2 * DAY);
  expect([home.pushes, home.writes]).toEqual([[], 0]);
});

test("a time with no target to send to is an error that says what to write", () => {
  expect(() => load({ digest_at: "07:30", notify: [{ ntfy: NTFY }] })).toThrow(/events: \[hold, alert, digest\]/);
  expect(() => load(asking("7.30"))).toThrow(/must be a time of day/);
});

test.each([
  ["by default", undefined, "2027-03-01T09:00Z", ["03-02T08:00", "03-03T08:00", "03-04T08:00"]],
  ["as the clocks go forward", "01:30", "2027-03-26T12:00Z", ["03-27T01:30", "03-28T02:00", "03-29T01:30"]],
  ["as the clocks go back", "01:30", "2027-10-29T12:00Z", ["10-30T01:30", "10-31T01:30", "11-01T01:30"]],
])("the push comes once a day %s, through restarts, with one write each", async (_, time, start, expected) => {
  const home = schedule(asking(time), start);
  await home.run(3 * DAY, home.restart);
  expect(home.pushes).toEqual(expected);
  expect(home.writes).toBe(1 + expected.length);
});

test("a push that is a little late is sent, and one that is missed is covered by the next", async () => {
  const home = schedule(asking("08:00"), "2027-03-01T07:00Z");
  await home.run(HOUR);
  home.now += 3 * HOUR;
  await home.run(HOUR);
  home.now += 34 * HOUR;
  await home.run(12 * HOUR);
  expect(home.pushes).toEqual(["03-01T11:00", "03-03T08:00"]);
  expect(home.hoursCovered).toEqual([24, 45]);
});

test("the push waits for the clock to be set, survives a stop half way, and is not repeated by a step or a new time", async () => {
  const home = schedule(asking("08:00"), "2027-03-01T07:00Z");
  await home.run(HOUR);
  home.isSynchronised = false;
  await home.run(HOUR);
  home.isSynchronised = true;
  home.tick();
  home.restart();
  await nextTurn();
  expect(home.pushes).toEqual([]);

  await home.run(HOUR);
  home.now -= 5 * HOUR;
  await home.run(6 * HOUR);
  home.config = load(asking("12:00"));
  await home.run(DAY + 2 * HOUR);
  expect(home.pushes).toEqual(["03-01T09:00", "03-02T12:00"]);
});
