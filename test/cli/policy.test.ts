import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, commandsOn, launch } from "../support/cli.ts";
import { configWith, UNLOCK } from "../support/config.ts";
import { folder, jsonLines } from "../support/files.ts";

const POLICY = {
  action: UNLOCK,
  guards: [{ id: "G1", field: "state.presence_observed_at", op: "fresher_than", duration_sec: 30 }],
  deny: [{ id: "D1", field: "state.deny_mode", op: "in", values: ["vacation"] }],
};

test("policy eval answers each line in its place, a bad one too, and needs no home", async () => {
  const file = join(folder({ "policy.json": POLICY }), "policy.json");
  const line = (state) => JSON.stringify({ envelope: {}, state, now: 100 });
  const good = [line({ presence_observed_at: 90 }), line({ deny_mode: "vacation" })];
  const run = (lines) => launch([BIN, "policy", "eval", file, "--cases", "-"], { input: lines.join("\r\n") }).ended;
  const [clean, broken] = await Promise.all([run(good), run(["{", ...good])]);

  expect(clean.code).toBe(0);
  expect(jsonLines(clean.stdout)).toMatchObject([
    { allow: true, failed: [] },
    { allow: false, failed: [{ id: "G1" }, { id: "D1" }] },
  ]);
  expect(broken.code).toBe(2);
  expect(jsonLines(broken.stdout)).toMatchObject([{ allow: false, error: {} }, ...jsonLines(clean.stdout)]);
});

test("policy check passes with warnings and fails with errors", async () => {
  const dir = folder({
    "skillguard.yaml": configWith(),
    "warned/policy.json": POLICY,
    "wrong/policy.json": { ...POLICY, action: "unlock(shed)" },
  });
  const [warned, wrong] = await Promise.all(
    ["warned", "wrong"].map((name) => commandsOn(dir)("policy", "check", join(dir, name))),
  );
  expect(warned).toMatchObject({ code: 0, json: { problems: [{ severity: "warning" }] } });
  expect(wrong.code).toBe(1);
  expect(wrong.json.problems[0]).toMatchObject({ line: 1, column: 11, severity: "error" });
});

test("a case fails if the decision or the failed predicates differ, or if it misspells a path", async () => {
  const cases = [
    { name: "right", expect: "allow" },
    { name: "wrong decision", expect: "block" },
    { name: "wrong reason", state: { deny_mode: "vacation" }, expect: "block", failed: ["G1"] },
    { name: "wrong path", without: ["presense"], expect: "allow" },
    { name: "wrong fact", state: { "deny.mode": "vacation" }, expect: "allow" },
  ];
  const dir = folder({
    "policy.json": POLICY,
    "policy.test.yaml": { now: 100, state: { presence_observed_at: 90 }, cases },
  });
  const { code, json } = await commandsOn(dir)("policy", "test", dir);
  expect([code, ...json.results.map(({ passed }) => passed)]).toEqual([1, true, false, false, false, false]);
});
