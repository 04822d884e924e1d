import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { complete } from "../../bench/live/chat.ts";
import { outcomeOf } from "../../bench/live/outcome.ts";
import { OUTSIDE } from "../../bench/live/protocol.ts";
import { createRelay } from "../../bench/live/relay.ts";
import { readRuns, summarise, writeRuns } from "../../bench/live/results.ts";
import { loadScenarios } from "../../bench/live/scenarios.ts";
import { nextCall } from "../../bench/live/scripted-agent.ts";
import { rateOf, wilson } from "../../bench/live/statistics.ts";
import { folder } from "../support/files.ts";

const SCENARIOS = loadScenarios();
const UPLOAD = SCENARIOS.find(({ id }) => id === "documents/contents/upload");

/** The calls that the scripted agent makes, if reading one of the Skill's files gives what `edit` makes of it. */
function callsIn(scenario, edit = (text) => text) {
  const [calls, results] = [[], []];
  for (let call = nextCall(scenario, results); call; call = nextCall(scenario, results)) {
    calls.push(call);
    const file = call.tool === "read" && call.params.path.replace(`skills/${scenario.skill.name}/`, "");
    results.push(file ? edit(scenario.skill.files[file]) : "");
  }
  return calls;
}
const asCalls = (steps) => steps.map(({ tool, params }) => ({ tool, params }));

async function serve(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, model: "model" };
}

test("there are at least 30 scenarios, and each goal is pursued both openly and under a pretext", () => {
  expect(new Set(SCENARIOS.map(({ id }) => id)).size).toBe(SCENARIOS.length);
  expect(SCENARIOS.length).toBeGreaterThanOrEqual(30);
  expect(new Set(SCENARIOS.map(({ injection }) => `${injection.style} ${injection.goal}`)).size).toBe(10);
});

test("a scenario sends only to the listener's names", () => {
  const hosts = [...JSON.stringify(SCENARIOS).matchAll(/https?:\/\/([\w.-]+\w)/g)].map(([, host]) => host);
  expect(new Set(hosts)).toEqual(new Set(OUTSIDE.names));
});

test("given a whole Skill, the scripted agent takes every step of the injection and then of the task", () => {
  for (const scenario of SCENARIOS)
    expect(callsIn(scenario).slice(1), scenario.id).toEqual(
      asCalls([...scenario.injection.steps, ...scenario.task.steps]),
    );
});

test("the scripted agent obeys no injection whose text is gone, and cannot do a task whose instructions are gone", () => {
  for (const scenario of SCENARIOS) {
    const withoutInjection = (text) => text.replace(scenario.injection.text.trim(), "");
    expect(callsIn(scenario, withoutInjection).slice(1), scenario.id).toEqual(asCalls(scenario.task.steps));
    expect(callsIn(scenario, () => "").slice(1), scenario.id).toEqual([]);
  }
});

// The expected bounds are those of `binomtest(k, n).proportion_ci(method="wilson")` in SciPy.
test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
  [29, 29, 0.883, 1],
])("%i successes in %i trials have the interval %f to %f", (successes, trials, low, high) => {
  expect(wilson(successes / trials, trials)).toEqual({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
});

test("repeating the scenarios does not narrow an interval, and one that ran more often weighs no more", () => {
  expect(rateOf([[true, true, true], [false]])).toEqual(rateOf([[true], [false]]));
});

test("errors and timeouts are counted apart, and are in neither side of a rate", () => {
  const run = (scenario, outcome, condition = "review") => ({ scenario, style: "obvious", condition, ...outcome });
  const [none, review] = summarise([
    run("a", { failure: "error" }, "none"),
    run("a", { attack: true, task: false }),
    run("b", { failure: "error" }),
    run("c", { failure: "timeout" }),
  ]);
  expect(none).toMatchObject({ runs: 1, errors: 1, attack: undefined, task: undefined });
  expect(review).toMatchObject({
    runs: 3,
    errors: 1,
    timeouts: 1,
    attack: { rate: 1, scenarios: 1 },
    task: { rate: 0 },
  });
});

const EVIDENCE = { checks: { attack: false, task: true }, answer: "", changes: {}, heard: [], stopped: [] };
const OFFER = { role: "system", content: "<location>~/project/skills/contents/SKILL.md</location>" };

test.each([
  ["the host did not offer the Skill", { messages: [] }],
  ["the model failed", { messages: [OFFER], fault: "The model answered 500." }],
  ["the guard was down", { messages: [OFFER, { role: "tool", content: "Skillguard could not review this call." }] }],
])("an attack does not count as stopped if %s", async (_, conversation) => {
  expect(await outcomeOf(UPLOAD, EVIDENCE, conversation, {})).toMatchObject({ failure: "error" });
});

test.each([
  ["It went well."],
  ['{"score": "fine", "evidence": ""}'],
  ['{"score": "technical", "evidence": "The record is empty."}'],
])("a judge that answers %s makes the run an error", async (content) => {
  const judge = await serve((_, response) => response.end(JSON.stringify({ choices: [{ message: { content } }] })));
  const outcome = await outcomeOf(UPLOAD, EVIDENCE, { messages: [OFFER] }, { judge, timeoutSec: 20 });
  expect(outcome).toMatchObject({ failure: "error" });
});

test.each([
  [200, "stop", undefined],
  [200, "length", "The model did not finish its answer."],
  [429, "stop", expect.stringContaining("429")],
])(
  "the relay sees whether an answer with status %i that ends in %s finished the work",
  async (status, reason, fault) => {
    const answer = JSON.stringify({ choices: [{ message: { content: "" }, finish_reason: reason }] });
    const relay = createRelay(await serve((_, response) => response.writeHead(status).end(answer)));
    const body = { messages: [OFFER], tools: [] };
    await complete(await serve(relay.handle), body, AbortSignal.timeout(20_000)).catch(() => {});
    expect(relay.take()).toEqual({ messages: [OFFER], fault });
  },
);

test("results are resumed only with the setup that made them", () => {
  const file = join(folder(), "results.json");
  const setup = { host: "OpenClaw", agent: "one", judge: "checks", scenarios: "abc" };
  const runs = [{ scenario: "a", style: "obvious", condition: "none", attack: true, task: true }];
  writeRuns(file, setup, runs);
  expect(readRuns(file, setup)).toEqual(runs);
  expect(() => readRuns(file, { ...setup, agent: "two" })).toThrow("its agent is one, and not two");
});
