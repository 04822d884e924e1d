import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { DAY, HOUR } from "../../core/base/time.ts";
import { fencesIn, read } from "../docs/markdown.ts";
import { DESKTOP, expectAccessible, PHONE, signedIn } from "../support/browser.ts";
import { skillguard } from "../support/cli.ts";
import { AGENTS_WORD, busyHome } from "../support/digest.ts";
import { withStore } from "../support/store.ts";

/** A server on loopback that keeps the JSON that is posted to it. */
async function webhook() {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push(JSON.parse(await text(request)));
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { posts, url: `http://127.0.0.1:${server.address().port}/` };
}

test("the command prints the manual's example, the push comes once a day, and both outlast the gateway", async () => {
  const { posts, url } = await webhook();
  const home = await busyHome();
  const digest = (...flags) => skillguard("digest", "--home", home.paths.dir, ...flags);
  const [example] = fencesIn(read("docs/how-to/read-the-digest.md"));
  expect(`$ skillguard digest\n${(await digest()).stdout}`).toBe(example.text);
  expect(JSON.parse((await digest("--json", "--since", "1h")).stdout)).toMatchObject({ agents: [], stopped: [] });
  expect(await digest("--since", "soon")).toMatchObject({ code: 2, stderr: expect.stringContaining("such as 2h") });

  await home.reload({ notify: [{ webhook: url, events: ["digest"] }], digest_at: "07:30" });
  await expect.poll(() => withStore(home, (db) => db.prepare("SELECT * FROM clock_triggers").all())).toHaveLength(1);
  home.clock.advance(HOUR);
  await expect.poll(() => posts).toMatchObject([{ event: "digest", priority: "normal" }]);
  expect(posts[0].message).toContain("• porter tried to unlock Front door. No resident is near. (12 times, Fri 03:23)");

  // Neither a restart nor a step back and forth brings the day round again.
  await home.restart();
  for (const step of [-2 * DAY, 2 * DAY]) {
    home.clock.step(step);
    await home.call("owner", "digest");
  }
  home.clock.advance(DAY);
  await expect.poll(() => posts.at(-1).at - posts[0].at).toBeGreaterThanOrEqual(DAY);
  expect(posts).toHaveLength(2);

  await home.stop();
  const { code, stdout } = await digest("--since", "2020-01-01");
  expect([code, stdout]).toEqual([0, expect.stringContaining("Skillguard is not running")]);
  expect(stdout).toContain("Set Heating, the last time with temperature 21 °C: done. (2 times, 5 Mar 03:23)");
});

test("the dashboard shows the digest on a phone abroad, and never one period's under another's name", async () => {
  const home = await busyHome();
  const phone = await signedIn(home, { ...PHONE, timezoneId: "America/Lima" });
  const { page, button, textOf, network } = phone;
  await phone.goTo("Digest");
  await expect.poll(textOf("What was stopped")).toMatch(/No resident is near\.\s+12 times, Fri 03:23/);
  expect(await textOf("Needs attention")()).toContain("Back door is unlocked.");
  expect(await textOf("What agents did")()).toContain("Unlock Back door, approved by owner: done.");
  expect(await phone.text()).not.toContain(AGENTS_WORD);
  await expectAccessible(page);
  await phone.screenshot("digest-phone", { fullPage: true });

  await home.call("owner", "resume", { id: "porter" });
  await expect.poll(textOf("Needs attention")).not.toContain("suspended");

  const deliverWeek = await network.hold("digest", { answer: true, when: ({ since }) => since === "7d" });
  await button("7 days").tap();
  await deliverWeek.caught();
  expect(await phone.text()).not.toContain("No resident is near");
  await button("30 days").tap();
  await expect.poll(phone.text).toContain("Wed 3 Feb 2027");
  await deliverWeek().catch(() => "the page has abandoned the request");
  expect(await phone.text()).toContain("Wed 3 Feb 2027");

  const mend = await network.badGateway("digest");
  await page.reload();
  await expect.poll(phone.text).toContain("Could not read the digest");
  await mend();
  await button("Try again").tap();
  await expect.poll(phone.text).toContain("Wed 3 Feb 2027");

  await page.getByRole("link", { name: /No resident is near/ }).tap();
  await expect
    .poll(() => page.url())
    .toContain("#history?agent=porter&device=front_door&from=2027-03-05&to=2027-03-05");

  const desktop = await signedIn(home, { ...DESKTOP, as: "screen", colorScheme: "dark" });
  await desktop.goTo("Digest");
  await expect.poll(desktop.textOf("What was stopped")).toContain("owner rejected it");
  await expectAccessible(desktop.page);
  await desktop.screenshot("digest-desktop", { fullPage: true });
});
