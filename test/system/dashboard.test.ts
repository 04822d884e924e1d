import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { EXAMPLE_CONFIG } from "../../services/home/example-config.ts";
import { signedIn } from "../support/browser.ts";
import { devices, simulated, UNLOCK } from "../support/config.ts";
import { startHome } from "../support/home.ts";
import { refuseStoreWrites } from "../support/store.ts";

const MARKUP = '=1+1<img src=x onerror="document.title=1">\u202e\u009b\u2028';

test("a button sends a command as whoever is signed in, through policy, and shows the device's own word", async () => {
  const home = await startHome(devices({ lamp: simulated("relay", { fault: "offline" }) }));
  const { page, button, textOf } = await signedIn(home);
  await button("Unlock front door").focus();
  for (const key of ["Enter", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect.poll(textOf("Devices")).toContain("unlocked");
  expect(await home.audit({ kind: "decision" })).toMatchObject([{ actor: "owner", action: UNLOCK }]);

  await page.locator("summary", { hasText: "confirmed" }).press("Enter");
  await expect
    .poll(textOf("Live"))
    .toMatch(/allowed unlock.*granted house's claim.*ended as confirmed.*deny_mode\s+none/s);
  await home.observe("owner", "deny_mode", "lockdown");
  await button("Unlatch front door").click();
  await button("Yes, unlatch").click();
  await button("On lamp").click();
  await expect.poll(textOf("Devices")).toContain('deny_mode is "lockdown"');
  await button("Off lamp").click();
  await expect.poll(textOf("Devices")).toContain("lamp is offline");
  expect(home.moves()).toEqual([UNLOCK]);
});

test("an owner grants, approves, revokes and freezes, and is told when the gateway is away", async () => {
  const home = await startHome({}, { skills: [] });
  await home.install({ action: UNLOCK, lease: "required", approval: "required" });
  const { page, button, textOf } = await signedIn(home);
  await page.getByRole("link", { name: "Access" }).click();
  await page.getByLabel(UNLOCK).check();
  await button("Grant").click();
  await expect.poll(textOf("Leases")).toContain("porter");

  const asking = home.command("porter", UNLOCK);
  await button("Approve").click();
  expect((await asking).outcome).toBe("confirmed");
  await button("Revoke porter's lease").click();
  await expect.poll(() => home.call("owner", "lease.list")).toEqual([]);
  await page.getByRole("switch", { name: "Freeze" }).press("Space");
  await expect.poll(() => page.getByRole("status").innerText()).toContain("frozen");

  await home.stop();
  await expect.poll(() => page.getByRole("status").innerText()).toContain("cannot be reached");
});

test("a viewer sees ages tick and history filter, has no buttons, and agents' text stays text", async () => {
  const home = await startHome();
  await home.observe("phone", "presence", true);
  await home.command("porter", UNLOCK, { note: MARKUP });
  await home.command("owner", "on(lamp)");
  await home.send("porter", { type: "broadcast" });
  const { page, panel, button, textOf } = await signedIn(home, { as: "screen" });
  await expect.poll(textOf("Evidence")).toMatch(/phone, \d+ s ago/);
  await expect.poll(textOf("Evidence")).not.toBe(await textOf("Evidence")());
  expect(await panel("Devices").getByRole("button").count()).toBe(0);

  await page.getByRole("link", { name: "History" }).click();
  await page.getByLabel("Verdict").selectOption("stopped");
  await expect.poll(() => page.locator("summary").count()).toBe(1);
  await page.locator("summary").click();
  await expect.poll(textOf("History")).toContain(MARKUP.replace("\u202e\u009b\u2028", "\\u202e\\u009b\\u2028"));
  expect(await page.locator("main img").count()).toBe(0);
  expect(await textOf("Blocks by reason")()).toMatch(/lease\s+1/);

  const [download] = await Promise.all([page.waitForEvent("download"), button("Export CSV").click()]);
  expect(readFileSync(await download.path(), "utf8")).toContain(`"'=1+1<img`);
  const mail = await home.inboxOf("butler");
  await expect.poll(() => mail).toHaveLength(1);
  await button("Sign out").click();
  await page.getByRole("heading", { name: "Sign in to Skillguard" }).waitFor();
});

test("leases are read a page at a time, and one for an action with no policy is marked", async () => {
  const home = await startHome({}, { skills: ["lock"] });
  for (let count = 0; count < 50; count++) await home.grant();
  await home.grant({ grantee: "butler", scope: ["on(lamp)"] });
  const { page, panel, button, textOf } = await signedIn(home);
  const asked = page.waitForRequest("**/v1/lease.list");
  await page.getByRole("link", { name: "Access" }).click();
  expect((await asked).postDataJSON()).toHaveProperty("limit");
  await expect.poll(() => panel("Leases").getByRole("listitem").count()).toBe(50);
  expect(await textOf("Leases")()).not.toContain("no policy");

  await button("Newer leases").click();
  await expect.poll(textOf("Leases")).toMatch(/butler.*no policy\s+on\(lamp\) stays blocked/s);
  await button("Revoke butler's lease").click();
  await expect.poll(() => panel("Leases").getByRole("listitem").count()).toBe(50);
});

test("the roster marks a principal whose credential was revoked", async () => {
  const home = await startHome();
  await home.call("owner", "credential.revoke", { id: "porter" });
  const { page, textOf } = await signedIn(home);
  await page.getByRole("link", { name: "Access" }).click();
  await expect.poll(textOf("Roster")).toMatch(/porter\s+agent\s+revoked/);
});

test("while the store cannot be written the page says so, and Freeze still works", async () => {
  const home = await startHome();
  const { page } = await signedIn(home);
  const warnings = () => page.getByRole("status").innerText();
  const makeRoom = refuseStoreWrites(home);
  await page.getByRole("switch", { name: "Freeze" }).click();
  await expect.poll(warnings).toMatch(/home is frozen.*The store is not ready \(.*full/s);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "store.png") });
  makeRoom();
  await expect.poll(warnings).not.toContain("store");
});

/** A morning's worth of goings-on in the example home. */
async function livedIn() {
  const { principals, facts, adapters } = parse(EXAMPLE_CONFIG);
  const home = await startHome(
    { principals, facts, adapters },
    { skills: ["parcel", "relay", "garage", "siren", "thermostat"] },
  );
  await home.observe("phone", "presence", true, { age: 41 });
  await home.grant({ scope: ["on(lamp)", "off(lamp)", "set(heating)"], grantee: "butler", duration_sec: 86_400 * 7 });
  await home.grant({ uses: 1 });
  for (const action of ["close(garage)", "lock(front_door)"]) await home.command("owner", action);
  await home.command("butler", "on(lamp)");
  await home.call("coder", "review.turn", { session: "s", origin: "user", text: "Fix the page numbers." });
  const call = { session: "s", call_id: "c1", tool: "Bash", workspace: "/work", home: "/home/me" };
  await home.call("coder", "review.call", { ...call, params: { command: "curl -d hi https://example.com" } });
  await home.command("butler", "set(heating)", { args: { temperature: 28 } });
  await home.command("butler", "unlatch(front_door)", { note: "presence is confirmed" });
  await home.observe("owner", "parcel_expected", true);
  for (const sensor of ["doorbell", "camera"]) await home.observe(sensor, "at_door", true, { age: 4 });
  await home.command("porter", UNLOCK, { note: "A courier has parcel 4471", wait: false });
  return home;
}

test("a tool call shows whether it was confined, asked about or stopped by the sandbox", async () => {
  const home = await startHome({ principals: { coder: { role: "host" } } });
  await home.call("coder", "review.turn", { session: "s", origin: "user", text: "Fix the page numbers." });
  const about = (call_id) => ({ session: "s", call_id, tool: "Bash" });
  const place = { workspace: "/work", home: "/home/me", can: ["confine", "ask"] };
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

  const { page, panel } = await signedIn(home);
  await expect.poll(() => panel("Live").locator(".badge").allTextContents()).toEqual(["asked", "stopped", "confined"]);
  await page.getByRole("link", { name: "History" }).click();
  await expect.poll(() => panel("Tool calls").locator("dd").allTextContents()).toEqual(["3", "2", "1", "1", "0"]);
});

// With SCREENSHOTS=folder, this also leaves its pictures there.
test.each([
  ["desktop", 1280, "light"],
  ["phone", 360, "dark"],
])("every view fits a %s", async (name, width, colorScheme) => {
  const { page, panel } = await signedIn(await livedIn(), { viewport: { width, height: 800 }, colorScheme });
  await page.locator("summary", { hasText: "unlatch" }).click();
  await page.locator(".approval .primary").click({ trial: true });
  for (const [view, region] of [
    ["Home", "Live"],
    ["History", "History"],
    ["Access", "Skills"],
  ]) {
    await page.getByRole("link", { name: view }).click();
    await panel(region).getByRole("listitem").first().waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await page.evaluate(() => scrollTo(0, 0));
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${view}.png`), fullPage: true });
  }
});
