import { expect, test } from "vitest";
import { NoAnswer } from "../../services/dashboard/api.ts";
import { createSearch } from "../../services/dashboard/history/search.ts";

const sent = (seq) => ({ seq, kind: "decision", decision: "allow", failed: [] });
const refused = (seq) => ({ seq, kind: "claim", granted: false, failed: [{ id: "frozen" }] });
const page = (timelines, before, next) => ({
  timelines: timelines.map((rows) => ({ rows: rows.map((row) => ({ row })) })),
  range: { after: 0, before },
  next,
});

/** A search whose requests get these answers, in order. */
function searchWith(filter, answers) {
  const [asked, progress] = [[], []];
  async function ask(input) {
    asked.push(input);
    const answer = await answers.shift();
    if (answer instanceof Error) throw answer;
    return answer;
  }
  const search = createSearch(filter, ask, () => progress.push(search.results().progress));
  const seqs = () => search.results().timelines.map((timeline) => timeline.map(({ seq }) => seq));
  return { ...search, asked, progress, seqs };
}

test("a search goes on through empty pages, and is complete only after the last", async () => {
  const search = searchWith({}, [page([], 900, { before: 500 }), page([[sent(7)]], 500)]);
  await Promise.all([search.loadOlder(), search.loadOlder()]);
  expect(search.progress).toEqual(["loading", "searching", "searching", "complete"]);
  expect([search.asked.length, search.seqs()]).toEqual([2, [[7]]]);
});

test("a command that is refused after it was listed leaves a list of what was allowed", async () => {
  const news = page([[sent(2), refused(3)], [sent(4)]], 5);
  const search = searchWith({ decision: "allow" }, [page([[sent(2)], [sent(1)]], 3), news]);
  await search.loadOlder();
  await search.keepUp(2);
  await search.keepUp(4);
  expect(search.asked.slice(1)).toMatchObject([{ after: 2, decision: undefined }]);
  expect(search.seqs()).toEqual([[4], [1]]);
});

test("an older page that was overtaken by news does not undo a command's end", async () => {
  let arrive = (_answer) => {};
  const slow = new Promise((resolve) => {
    arrive = resolve;
  });
  const first = Array.from({ length: 50 }, (_, index) => [sent(60 - index)]);
  const search = searchWith({}, [page(first, 61, { before: 11 }), slow, page([[sent(5), refused(61)]], 62)]);
  await search.loadOlder();
  const loading = search.loadOlder();
  await search.keepUp(61);
  arrive(page([[sent(5)]], 11));
  await loading;
  expect(search.seqs().at(-1)).toEqual([5, 61]);
});

test("a read that got no answer is repeated, and a refused one is not", async () => {
  const unanswered = searchWith({}, [new NoAnswer(), page([[sent(1)]], 2)]);
  const invalid = searchWith({}, [new Error("since is not a date")]);
  for (const search of [unanswered, invalid]) await search.loadOlder().then(() => search.keepUp(1));
  expect(unanswered.results()).toMatchObject({ error: undefined, progress: "complete" });
  expect([invalid.results().error, invalid.asked.length]).toEqual(["since is not a date", 1]);
});

test("a list that is left open keeps a thousand timelines, and can read the rest again", async () => {
  const flood = Array.from({ length: 1200 }, (_, index) => [sent(index + 1)]);
  const search = searchWith({}, [page([], 1), page(flood, 1201), page([], 201)]);
  await search.loadOlder();
  await search.keepUp(1200);
  expect([search.seqs().length, search.results().progress]).toEqual([1000, "more"]);
  await search.loadOlder();
  expect(search.asked.at(-1).before).toBe(201);
});
