import { expect, test } from "vitest";
import { DESKTOP, expectAccessible, PHONE, signedIn } from "../support/browser.ts";
import { UNLOCK } from "../support/config.ts";
import { startExampleHouse } from "../support/example-house.ts";
import { startHome } from "../support/home.ts";

const REVOKE_PORTERS = "Revoke porter's lease: Unlock Front door";
const IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Version/17.5 Mobile/15E148 Safari/604.1";

async function openAccess(home, options = PHONE) {
  const tools = await signedIn(home, options);
  await tools.goTo("Access");
  await tools.panel("Who may do what").waitFor();
  const card = (agent) => () => tools.page.getByRole("article", { name: agent, exact: true }).innerText();
  return { ...tools, card, field: (label) => tools.panel("Grant a lease").getByLabel(new RegExp(`^${label}`)) };
}

test("the example house says who may do what, in the home's time, on a phone and on a desktop", async () => {
  const house = await startExampleHouse("2027-07-05T10:00:00+01:00");
  const grant = (grantee, scope, terms = {}) =>
    house.call("alex", "lease.grant", { grantee, scope, ...(!terms.until && { duration_sec: 30 * 86_400 }), ...terms });
  await grant("butler", ["on(lights)", "off(lights)", "open(blinds)", "close(blinds)", "open(garage)"]);
  await grant("butler", ["disarm(alarm)", "on(water)"], { uses: 2 });
  await grant("cleaner", [UNLOCK], { hours: ["tue 08:00-13:00"] });
  await grant("gardener", ["pulse(water)"]);
  await house.call("sam", "lease.revoke", { id: (await grant("dog_walker", [UNLOCK])).id });
  await house.call("sam", "suspend", { id: "gardener" });
  const policy = "{ action: on(water), guards: [{ field: envelope.sender_id, op: eq, value: gardener }] }";
  await house.call("alex", "skill.add", { name: "hose", policy, confirm: true });

  const phone = await openAccess(house, { ...PHONE, as: "alex", timezoneId: "Asia/Tokyo", userAgent: IPHONE });
  const { page, card, button, field, textOf } = phone;
  expect(await card("butler")()).toContain("Turn on and turn off Lights (all 6)");
  expect(await card("butler")()).toContain("“Turn on Garden water” stays blocked");
  expect(await card("cleaner")()).toMatch(/outside its hours.*Tue 08:00–13:00.*Tuesdays from 9 to 12.*rule: night/s);
  expect(await card("gardener")()).toMatch(/Suspended.*Without a lease.*Turn on Garden water.*At most 30 min/s);
  expect(await textOf("Ended leases")()).toMatch(/dog_walker Unlock Front door\s+Revoked by sam · 10:0/);
  expect(await textOf("Skills")()).toContain("At 23:00, if “Garage door shut” reads No: Close Garage door");
  await phone.screenshot("access-phone");

  await button("Grant a lease to guest").tap();
  await field("Device or group").selectOption("annexe_door");
  await field("Unlock Annexe door").check();
  await field("Device or group").selectOption("lights");
  await field("Turn on Lights").check();
  await field("Starts").selectOption("On a date");
  await field("Ends").selectOption("On a date");
  await field("From").fill("2027-07-09T15:00");
  await field("Until").fill("2027-07-12T11:00");
  for (const [hours, refusal] of [
    ["9 till 5", "cannot be read as hours"],
    ["Wed 08:00 - 18:00", "14 Jul, 08:00. Make the lease last longer"],
  ]) {
    await field("Hours").fill(hours);
    await button("Grant").tap();
    await expect.poll(textOf("Grant a lease")).toContain(refusal);
  }
  await phone.screenshot("access-form");
  await expectAccessible(page);
  await field("Hours").fill("08:00 – 22:00 ");
  await button("Grant").tap();
  await expect.poll(card("guest")).toMatch(/Lease from Fri,? 9 Jul, 15:00 until Mon,? 12 Jul, 11:00\s+not started/);
  const [granted] = await house.call("guest", "lease.list");
  expect(granted).toMatchObject({ starts_at: Date.parse("2027-07-09T14:00Z") / 1000, hours: ["08:00-22:00"] });
  expect(granted.scope).toHaveLength(7);

  const desktop = await openAccess(house, { ...DESKTOP, as: "sam", colorScheme: "dark" });
  await expect
    .poll(desktop.textOf("Browsers"))
    .toMatch(/alex's Safari on iPhone.*sam's Chrome on Linux\s+This browser/s);
  await expectAccessible(desktop.page);
  await desktop.screenshot("access-desktop", { fullPage: true });
  await desktop.button("Sign out alex's Safari on iPhone").click();
  await desktop.button("Yes, sign out").click();
  await page.getByRole("heading", { name: "Sign in to Skillguard" }).waitFor();
  await page.waitForLoadState();
  expect(await house.call("sam", "login.list")).toMatchObject([{ principal: "sam" }]);
});

test("a double tap revokes one lease and suspends once, and what permits more or ends all asks first", async () => {
  const home = await startHome();
  for (const grantee of ["porter", "porter", "porter", "butler"]) await home.grant({ grantee });
  const { page, button, card, text } = await openAccess(home);
  const living = async () => (await home.call("owner", "lease.list")).length;

  /** Taps a control, and taps the same place again as soon as the page has put something else there. */
  async function doubleTap(control, change) {
    await control.tap({ trial: true });
    const { x, y, width, height } = await control.boundingBox();
    const point = [x + width / 2, y + height / 2];
    const second = page.evaluate(
      ([clientX, clientY, change]) =>
        new Promise((resolve) => {
          const watcher = new MutationObserver(() => {
            if (!document.body.textContent.includes(change)) return;
            watcher.disconnect();
            const tap = new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1, clientX, clientY });
            resolve(document.elementFromPoint(clientX, clientY).dispatchEvent(tap));
          });
          watcher.observe(document.body, { subtree: true, childList: true, characterData: true });
        }),
      [...point, change],
    );
    await page.touchscreen.tap(...point);
    await second;
  }

  await doubleTap(button(REVOKE_PORTERS).first(), "Holds 2 leases");
  await doubleTap(button("Suspend porter"), "It keeps its leases");
  expect([await living(), await page.getByRole("alertdialog").count()]).toEqual([3, 0]);

  await button("Resume porter").tap();
  await home.call("owner", "resume", { id: "porter" });
  await button("Yes, resume").tap();
  await expect.poll(text).toContain("porter is not suspended");

  await button("Revoke leases of porter").tap();
  await button("Yes, revoke them").tap();
  await expect.poll(card("porter")).toContain("Holds no lease");
  await button("Revoke all").tap();
  expect(await living()).toBe(1);
  await button("Yes, revoke all").tap();
  await expect.poll(text).toContain("Revoked with all leases by owner");
});

test("by keyboard on a bad network, a late grant does nothing, a late revoke works, and nothing typed is lost", async () => {
  const home = await startHome();
  await home.grant();
  const { page, button, field, network, text, textOf, card } = await openAccess(home, DESKTOP);
  const focused = () => page.evaluate(() => document.activeElement.value ?? document.activeElement.textContent);

  await page.evaluate((action) => (location.hash = `#access?grant=butler&action=${action}`), "on(lamp)");
  await expect.poll(focused).toBe("butler");
  const grantArrives = await network.hold("lease.grant");
  await field("Uses").pressSequentially("2");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await grantArrives.caught();
  const revokeArrives = await network.hold("lease.revoke");
  await button(REVOKE_PORTERS).press("Enter");
  await revokeArrives.caught();
  await home.pass(70);
  await Promise.all([grantArrives(), revokeArrives()]);
  await expect.poll(text).toContain("after its deadline");
  await expect.poll(card("porter")).toContain("Holds no lease");
  expect([await focused(), await home.call("owner", "lease.list")]).toEqual(["porter", []]);

  const mend = await network.drop("access.list");
  await expect.poll(text).toContain("Could not read who may do what");
  await mend();
  await field("Uses").press("Enter");
  await expect.poll(card("butler")).toMatch(/2 uses left.*Turn on Lamp/s);
  expect(await text()).not.toContain("Could not read");

  await home.call("owner", "login.link").then(({ url }) => fetch(url, { redirect: "manual" }));
  await expect.poll(textOf("Browsers")).toContain("owner's browser");
  await button("Sign out all").press("Enter");
  await button("Yes, sign out all").click();
  await page.getByRole("heading", { name: "Sign in to Skillguard" }).waitFor();
  expect(await home.call("owner", "login.list")).toEqual([]);
});

test("a viewer sees every lease, what stays blocked and a revoked credential, and can change nothing", async () => {
  const home = await startHome({}, { skills: ["lock"] });
  await home.grant({ scope: ["on(lamp)"] });
  for (let count = 0; count < 20; count++) await home.grant();
  await home.call("owner", "credential.revoke", { id: "butler" });
  const { page, button, card } = await openAccess(home, { ...PHONE, as: "screen" });
  expect(await card("porter")()).toMatch(/Holds 21 leases.*Under 1 older lease.*“Turn on Lamp” stays blocked/s);
  expect(await card("butler")()).toMatch(/revoked.*credential rotate butler/s);
  await button("Show each older lease of porter").tap();
  await expect.poll(card("porter")).not.toContain("older lease");
  expect(await page.getByRole("main").getByRole("button").allInnerTexts()).toEqual(["Sign out"]);
});
