import { expect, test } from "vitest";
import { createPool } from "../../services/reviewer/workers/pool.ts";
import { scriptedModel } from "../fakes/model.ts";
import { judge } from "../support/review.ts";

const doubled = (start, step) => `${start};${`${step};`.repeat(30)}`;
const VALUE = "1,000,000 characters";

test.each([
  ["a variable that doubles", doubled("a=xxxxxxxx", "a=$a$a"), VALUE],
  ["a variable that is appended to", doubled("a=xxxxxxxx", "a+=$a"), VALUE],
  ["a function's output", doubled("f() { echo $1$1; }; a=x", "a=$(f $a)"), VALUE],
  ["a file that doubles", doubled("echo xxxxxxxx > f", "cat f f > g; cat g g > f"), VALUE],
  ["many large values", `a=${"x".repeat(90_000)};${"b=$a;".repeat(300)}`, "20,000,000 characters"],
  [
    "a loop over a long script",
    `for a in ${"1 ".repeat(99)}; do sh -c '#${"x".repeat(50_000)}'; done`,
    "200,000 steps",
  ],
  ["a result that is too large", "a;".repeat(20_000), "parts and effects"],
  ["a long command", `echo ${"x".repeat(200_000)}`, "200,000 characters"],
  ["a long path", `cat ${"a/".repeat(90_000)}`, "4,096 characters"],
  ["deep nesting", `python3 -c '${"(".repeat(50_000)}'`, "stack"],
])("%s is denied with its limit, and no model is asked", async (_, command, limit) => {
  const model = await scriptedModel();
  const verdict = await judge(command, {}, { model: model.config });
  expect(verdict).toMatchObject({ reason_code: "evidence_too_large", reason: expect.stringContaining(limit) });
  expect(model.reviews).toEqual([]);
});

/** A pool whose workers finish a job only when the test says so. */
function manualPool() {
  const running = new Map();
  const order = [];
  const screen = createPool(() => ({
    isAlive: () => true,
    run: ({ name }) =>
      new Promise((resolve) => {
        order.push(name);
        running.set(name, resolve);
      }),
  }));
  const answers = new Map();
  return {
    order,
    ask(name, timeout = 20) {
      answers.set(name, screen({ host: name[0], name, timeout }, new AbortController().signal));
      return answers.get(name);
    },
    async finish(...names) {
      for (const name of names) {
        running.get(name)({ needs: [] });
        await answers.get(name);
      }
    },
  };
}

test("a host's flood takes one worker, and hosts take turns when every worker is busy", async () => {
  const { ask, finish, order } = manualPool();
  for (const name of ["a1", "a2", "a3", "b1", "b2", "c1"]) void ask(name);
  expect(order).toEqual(["a1", "b1"]);
  await finish("a1", "b1", "c1", "a2", "b2", "a3");
  expect(order).toEqual(["a1", "b1", "c1", "a2", "b2", "a3"]);
});

test("a host's queue is bounded, and a call leaves it when its time runs out", async () => {
  const { ask, order } = manualPool();
  void ask("a");
  const waiting = Array.from({ length: 64 }, (_, at) => ask(`a${at}`, 0.01));
  expect((await ask("a64")).refusal.reason).toContain("64 waiting calls");
  for (const { refusal } of await Promise.all(waiting)) expect(refusal.reason).toContain("time ran out");
  expect(order).toEqual(["a"]);
});
