import { expect, test } from "vitest";
import { digestLines } from "../../core/digest/text.ts";
import { fencesIn, read } from "../docs/markdown.ts";
import { AGENTS_WORD, busyHome } from "../support/digest.ts";

test("the digest tells a busy night as the manual shows it: in the home's time, with labels and true ends", async () => {
  const home = await busyHome();
  const digest = await home.call("screen", "digest");
  const [example] = fencesIn(read("docs/how-to/read-the-digest.md"));
  expect(["$ skillguard digest", ...digestLines(digest), ""].join("\n")).toBe(example.text);
  expect(JSON.stringify(digest)).not.toContain(AGENTS_WORD);
  expect(digest.agents).toMatchObject([
    { id: "cleaner", commands: { confirmed: 1, rejected: 1, unanswered: 1 } },
    { id: "butler", commands: { confirmed: 2 } },
    { id: "porter", commands: { blocked: 13 } },
  ]);

  // A period that has ended says nothing of the present.
  expect(digestLines(await home.call("owner", "digest", { until: "2027-03-04" }))).toEqual([
    "Thu 4 Mar 2027 00:00 to Fri 5 Mar 2027 00:00 (Pacific/Auckland)",
    "",
    "Nothing needs attention. No agent did anything, and nothing was stopped.",
  ]);
  expect(await home.call("owner", "digest", { since: "1h" })).toMatchObject({ agents: [], stopped: [] });

  await home.call("owner", "freeze");
  await home.restart(() => home.edit({ adapters: { house: { devices: { heating: undefined } } } }));
  const { attention, agents } = await home.call("owner", "digest");
  expect(attention.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["frozen", "broken_skill"]));
  expect(agents[1].did[0].text).toBe("Set heating: done.");

  await expect(home.call("owner", "digest", { since: "last week" })).rejects.toThrow(/such as 2h or 7d/);
  await expect(home.call("owner", "digest", { since: "2027-04-01" })).rejects.toThrow(/is in the future/);
  await expect(home.call("butler", "digest")).rejects.toMatchObject({ code: "forbidden" });
});
