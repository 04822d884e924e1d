// The History view and the live feed, in Chromium.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DESKTOP, expectAccessible, PHONE, signedIn } from "../support/browser.ts";
import { ADAPTER_AWAY, configWith, devices, simulated, UNLOCK } from "../support/config.ts";
import { startExampleHouse } from "../support/example-house.ts";
import { startHome } from "../support/home.ts";

const MARKUP = '=1+1<img src=x onerror="document.title=1">\u202e\u009b';

/** Opens History, with ways to read its rows. */
async function openHistory(home, options = {}, query = "") {
  const tools = await signedIn(home, options);
  const { page } = tools;
  const show = (filter) => page.evaluate((hash) => location.assign(hash), `#history?${filter}`);
  await tools.panel("Live").waitFor();
  await show(query);
  const summaries = tools.panel("History").locator(".timeline-row summary");
  return {
    ...tools,
    show,
    rows: async () => (await summaries.allInnerTexts()).map((text) => text.replace(/\s+/g, " ")),
    row: (hasText) => summaries.filter({ hasText }).first(),
    detail: () => page.locator(".timeline-detail").innerText(),
    choose: (label, value) => page.getByLabel(label, { exact: true }).selectOption(value),
  };
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test("a row is a whole command with its true end, its origin and its lease, under any filter", async () => {
  const home = await startHome(
    configWith(ADAPTER_AWAY, { ...devices({ front_door: simulated("lock", { fault: "jam" }) }) }),
  );
  const send = (sender, action, options = {}) => home.command(sender, action, { wait: false, ...options });
  await home.welcome({ scope: ["on(lamp)"] });
  const expiring = await send("porter", "on(lamp)");
  await home.pass(120);
  await home.ended(expiring.id);
  const lease = await home.welcome();
  const refused = await send("porter", UNLOCK);
  await home.call("owner", "lease.revoke", { id: lease.id });
  await home.startAdapter();
  await home.ended(refused.id);
  await home.welcome({ grantee: "butler" });
  await home.send("porter", {
    type: "delegation",
    recipient_id: "butler",
    task_id: "t",
    context_id: "c",
    hop_count: 0,
  });
  await home.command("butler", UNLOCK, { parentTaskId: "t" });

  const { rows, row, show, choose, detail, page } = await openHistory(home, DESKTOP, "kind=commands&agent=porter");
  const jam = /^Unlock Front door jammed .* butler, for porter, on a lease from owner Front door is jammed$/;
  const refusal = /^Unlock Front door refused .* porter lease \S+ was revoked/;
  await expect.poll(rows).toEqual(matching(jam, /^Delegation to butler/, refusal, /^Turn on Lamp expired/));
  await choose("Verdict", "block");
  await expect.poll(rows).toEqual(matching(refusal));

  await show("verdict=failed&device=front_door");
  await row("jammed").dblclick();
  await expect
    .poll(detail)
    .toMatch(
      /Sent by butler, and allowed.*It failed: Front door is jammed.*Started by\s+porter.*Presence\s+Yes, from phone/s,
    );
  expect(await detail()).not.toMatch(/state\.|_/);

  await show("kind=leases&agent=porter");
  await expect
    .poll(rows)
    .toEqual(matching(/^owner revoked porter's lease for “Unlock Front door”/, /granted/, /granted/));
  await home.reload({ principals: { porter: undefined } });
  await page.reload();
  await expect.poll(() => page.getByLabel("Who").locator(":checked").innerText()).toBe("porter (removed)");
});

test("a block's next steps are deliberate, work once by touch or keyboard, and then go", async () => {
  const home = await startHome();
  await home.observe("phone", "presence", true);
  await home.observe("owner", "deny_mode", "vacation");
  await home.call("owner", "suspend", { id: "porter" });
  await home.call("owner", "freeze");
  await home.command("porter", UNLOCK);
  const { page, row, button, detail, network, screenshot } = await openHistory(home, PHONE);
  await row("blocked").tap();
  await button("Grant porter a lease").waitFor();
  expect(await detail()).not.toContain("skillguard");
  await expectAccessible(page);
  await screenshot("history-steps", { fullPage: true });

  await button("Grant porter a lease").dblclick();
  expect(await home.call("owner", "lease.list")).toEqual([]);
  const arrive = await network.hold("lease.grant");
  await button("Yes, grant").dblclick();
  await arrive();
  await expect.poll(detail).toContain("porter holds a lease for this now");
  const leases = await home.call("owner", "lease.list");
  expect(leases).toMatchObject([{ grantee: "porter", scope: [UNLOCK], uses_left: 1 }]);
  expect(leases[0].expires_at - leases[0].granted_at).toBeCloseTo(900);

  const byKeyboard = async (name) => {
    await button(name).focus();
    for (const key of ["Enter", "Tab", "Enter"]) await page.keyboard.press(key);
  };
  await button("Lift vacation").press("Enter");
  await home.observe("owner", "deny_mode", "lockdown");
  await expect.poll(detail).toContain("It is now: lockdown");
  await button("Yes, lift").press("Enter");
  await page.getByText("Nothing was done").waitFor();
  await home.observe("owner", "deny_mode", "vacation");

  await network.drop("resume", { times: 1 });
  await byKeyboard("Resume porter");
  await expect.poll(detail).toContain("did not answer");
  for (const name of ["Resume porter", "Thaw the home", "Lift vacation"]) {
    await byKeyboard(name);
    await button(name).waitFor({ state: "detached" });
  }
  expect(home.moves()).toEqual([]);
  await home.observe("phone", "presence", true);
  expect((await home.command("porter", UNLOCK)).outcome).toBe("confirmed");
});

test("filters live in the address, late answers are discarded, and new rows wait for a reader", async () => {
  const home = await startHome();
  for (let seconds = 1; seconds <= 60; seconds++) await home.command("porter", "pulse(lamp)", { args: { seconds } });
  await home.command("butler", UNLOCK, { note: `${MARKUP}${"\n".repeat(200)}parcel` });
  const history = await openHistory(home, { as: "screen", ...DESKTOP }, "agent=porter&kind=commands");
  const { page, rows, row, button, choose, network, textOf, detail } = history;

  const older = await network.hold("audit.search", { answer: true, when: ({ before }) => before !== undefined });
  await button("Show older").click();
  await older.caught();
  await choose("Who", "butler");
  await older();
  await expect.poll(rows).toEqual(matching(/butler/));
  await page.goBack();
  await expect.poll(async () => (await rows()).length).toBe(50);

  const [download] = await Promise.all([page.waitForEvent("download"), button("Export CSV").click()]);
  const csv = readFileSync(await download.path(), "utf8");
  expect([csv.match(/^.*\(lamp\)/gm).length, csv.includes("butler")]).toEqual([60, false]);

  await page.getByRole("link", { name: "Clear all" }).click();
  await page.getByLabel("Search").pressSequentially("Parcel");
  await page.waitForURL(/q=Parcel$/);
  const mend = await network.badGateway("audit.search");
  await page.reload();
  await expect.poll(textOf("History")).toContain("Could not read the history");
  expect(await textOf("History")()).not.toContain("Nothing on record");
  await mend();
  await expect.poll(rows).toEqual(matching(/butler/));
  expect(await page.getByLabel("Search").inputValue()).toBe("Parcel");

  await row("butler").press("Enter");
  await expect.poll(detail).toContain("An owner can grant butler a lease");
  expect(await detail()).toContain(`${MARKUP.replace("\u202e\u009b", "\\u202e\\u009b")} parcel`);
  expect(await page.locator(".timeline-detail").locator("img, button, a").count()).toBe(0);

  const place = await row("butler").boundingBox();
  await home.command("porter", "on(lamp)", { note: "parcel" });
  await button("Show new").waitFor();
  expect(await row("butler").boundingBox()).toEqual(place);
  await button("Show new").press("Enter");
  await expect.poll(rows).toEqual(matching(/porter/, /butler/));
});

test("a search says that it is still going through old rows, and not that nothing matches", async () => {
  const home = await startHome();
  const { page, show, textOf, network } = await openHistory(home);
  const secondPage = await network.hold("audit.search", { when: ({ before }) => before === 2 });
  // The gateway gives up a page after a quarter of a second. That is played here, since this home has few rows.
  await page.route("**/v1/audit.search", (route) => {
    const input = route.request().postDataJSON();
    if (input.before || !input.text) return route.fallback();
    return route.fulfill({ json: { timelines: [], range: { after: 1, before: 99 }, next: { ...input, before: 2 } } });
  });
  await show("q=zebra");
  await expect.poll(textOf("History")).toContain("Still searching through older rows");
  await secondPage();
  await expect.poll(textOf("History")).toContain("Nothing on record matches");
});

test("a tool call shows whether it was confined, asked about or stopped by the sandbox", async () => {
  const home = await startHome({ principals: { coder: { role: "host" } } });
  await home.call("coder", "review.turn", { session: "s", origin: "user", text: "Fix the page numbers." });
  const about = (call_id) => ({ session: "s", call_id, tool: "Bash" });
  const place = { workspace: "/project", home: "/home/me", can: ["confine", "ask"] };
  for (const command of ["mytool", "othertool"]) {
    const { ticket } = await home.call("coder", "review.call", { ...about(command), ...place, params: { command } });
    await home.call("coder", "review.run", { ticket, command });
  }
  await home.call("coder", "review.report", {
    ...about("othertool"),
    stopped: [{ kind: "fetch", target: "a.example" }],
  });
  for (const id of ["mytool", "othertool"]) await home.call("coder", "review.result", about(id));
  await home.call("coder", "review.call", { ...about("up"), ...place, params: { command: "curl -d hi example.com" } });

  const { rows, row, detail, panel, screenshot } = await openHistory(home, PHONE, "kind=calls");
  await expect
    .poll(rows)
    .toEqual(matching(/^Bash: curl .* asked/, /^Bash: othertool stopped/, /^Bash: mytool confined/));
  expect(await panel("Tool calls").locator("dd").allTextContents()).toEqual(["3", "2", "1", "1", "0"]);
  await row("othertool").tap();
  await expect.poll(detail).toContain("The sandbox stopped it from using a.example");
  await screenshot("history-calls", { fullPage: true });
});

test("two days in the example house read as a resident would tell them, in the home's time", async () => {
  const house = await startExampleHouse("2027-06-07T23:30:00+01:00");
  const grant = (grantee, ...scope) => house.call("alex", "lease.grant", { grantee, scope, duration_sec: 86_400 });
  await grant("butler", UNLOCK, "on(hall_light)", "set(heating)", "pulse(water)");
  await house.command("butler", "on(hall_light)", { args: { brightness: 40 } });
  // This is the next day in London, and not yet in UTC.
  await house.skipTo("2027-06-08T00:20:00+01:00");
  for (let count = 0; count < 12; count++)
    for (const action of [UNLOCK, "unlatch(front_door)"])
      await house.command("cleaner", action, { note: "I am at the door" });
  await house.zigbee["Front door"].report({ state: "UNLOCK", lock_state: "unlocked" });
  await house.reaches("front_door", "unlocked");
  await house.skipTo("2027-06-08T00:23:00+01:00");
  await house.comesTo("front_door", "locked");
  await house.command("butler", "set(heating)", { args: { temperature: 28 } });
  await house.command("butler", "set(heating)", { args: { temperature: 20 } });
  await house.command("butler", "pulse(water)", { args: { seconds: 600 }, dryRun: true });
  await house.command("butler", UNLOCK, { wait: false });

  const inTokyo = { as: "alex", timezoneId: "Asia/Tokyo" };
  const { page, rows, row, show, button, detail, screenshot, goTo, panel } = await openHistory(house, {
    ...PHONE,
    ...inTokyo,
  });
  await expect.poll(rows).toContainEqual(expect.stringMatching(/^Pulse Garden water.* dry run/));
  await screenshot("history-phone");
  expect((await rows()).filter((text) => /cleaner.*blocked|blocked.*cleaner/.test(text))).toEqual(
    matching(/^Unlatch.* 12 times/, /^Unlock.* 12 times/, /^cleaner was blocked 10 times(?!.*skillguard)/),
  );
  await row("held").tap();
  await expect.poll(detail).toMatch(/wait for an owner until 00:\d\d.*At night a resident must approve/s);
  expect(await detail()).not.toContain("skillguard");

  await show("device=front_door&from=2027-06-08&to=2027-06-08");
  const repeats =
    /^Unlock Front door blocked 00:20 · cleaner · 12 times since 00:20 The cleaner may come in on Tuesdays/;
  await expect
    .poll(rows)
    .toEqual(
      expect.arrayContaining(matching(/^Relock Front door confirmed/, /^Front door went .* by hand 00:20/, repeats)),
    );
  await row(/^Unlock.*times since/).tap();
  await button("Grant cleaner a lease").waitFor();
  await screenshot("history-phone-open", { fullPage: true });
  await expectAccessible(page);
  const before = (await rows()).length;
  await page.getByRole("button", { name: "List all" }).click();
  await expect.poll(async () => (await rows()).length).toBe(before + 11);

  await show("kind=commands&to=2027-06-07");
  await expect
    .poll(rows)
    .toContainEqual(expect.stringMatching(/^Turn on Hall light.*40 % confirmed 23:30 · butler, on a lease from alex/));
  expect((await rows()).join()).not.toContain("00:2");

  await page.setViewportSize(DESKTOP.viewport);
  await page.emulateMedia({ colorScheme: "dark" });
  await show("");
  await row("28 °C").click();
  await expect.poll(detail).toContain("The highest setting is 23 °C.");
  await screenshot("history-desktop", { fullPage: true });
  await expectAccessible(page);
  await goTo("Home");
  await expect.poll(() => panel("Live").locator(".badge").allTextContents()).toContain("by hand");
  await page.setViewportSize(PHONE.viewport);
  await panel("Live")
    .locator("summary", { hasText: /^Unlock.*cleaner/ })
    .click();
  await screenshot("live-phone");
  await page.getByRole("link", { name: "Other terms" }).click();
  await expect.poll(() => page.getByRole("checkbox", { name: "Unlock Front door" }).isChecked()).toBe(true);
});
