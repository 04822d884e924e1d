// Signing in: in several tabs, in an installed app, and under a path prefix.
import { expect, test } from "vitest";
import { expectAccessible, newBrowser, PHONE, signedIn, toolsFor } from "../support/browser.ts";
import { startHome } from "../support/home.ts";

const linkTo = async (home, as = "owner") => (await home.call(as, "login.link")).url;

async function newTab({ page }, url) {
  const tab = toolsFor(await page.context().newPage());
  await tab.page.goto(url);
  return tab;
}

test("six tabs work, a new link leaves them all signed in, and signing out ends them all", async () => {
  const home = await startHome();
  const tabs = [await signedIn(home)];
  const [first] = tabs;
  while (tabs.length < 6) tabs.push(await newTab(first, first.page.url()));
  tabs.push(await newTab(first, await linkTo(home)));

  await first.button("Turn on Lamp").click();
  for (const { text } of tabs) await expect.poll(text).toMatch(/All locked.*Lamp\s+On/s);
  await first.button("Sign out").click();
  await first.button("Yes, sign out").click();
  for (const { page } of tabs) await page.getByRole("heading", { name: "Sign in to Skillguard" }).waitFor();

  await tabs[1].page.goto(await linkTo(home, "screen"));
  await expect.poll(first.text).toContain("Signed in as screen");
});

test("an installed app, which has the browser's cookie and not its key, signs in with a pasted link", async () => {
  const home = await startHome();
  const browser = await signedIn(home);
  const { page, button, text, screenshot } = await newBrowser(PHONE);
  await page.context().addCookies(await browser.page.context().cookies());
  await page.goto(new URL("./#history?device=lamp", await linkTo(home)).href);

  async function paste(link) {
    await page.getByLabel("Sign-in link").fill(link);
    await button("Sign in").click();
  }
  await paste("hello");
  await expect.poll(text).toContain("not a sign-in link");
  await screenshot("sign-in");
  await expectAccessible(page);
  expect(await home.audit({ kind: "signed_out" })).toEqual([]);
  await paste(`${await linkTo(home)}x`);
  await page.getByText("has been used, or has expired").waitFor();
  await paste(` ${await linkTo(home)}\n`);
  await page.getByText("Signed in as owner").waitFor();
  expect(new URL(page.url()).hash).toBe("#history?device=lamp");
});

test("Chromium accepts the manifest, the icons have their sizes, and every address is relative", async () => {
  const home = await startHome();
  const { page, button } = await newBrowser();
  const link = new URL(await linkTo(home));
  const paths = new Set();
  page.on("request", (request) => paths.add(new URL(request.url()).pathname));
  await page.goto(link.href);
  await button("Lock Front door").waitFor();

  const devtools = await page.context().newCDPSession(page);
  const { errors, data } = await devtools.send("Page.getAppManifest");
  const { icons, ...manifest } = JSON.parse(data);
  expect([errors, manifest]).toMatchObject([[], { display: "standalone", start_url: "./", scope: "./" }]);
  const forIos = { src: await page.locator("[rel=apple-touch-icon]").getAttribute("href"), sizes: "180x180" };
  for (const { src, sizes } of [...icons, forIos]) {
    const png = Buffer.from(await (await fetch(new URL(src, link))).arrayBuffer());
    expect(`${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`).toBe(sizes);
  }

  // A proxy serves the gateway under /home/.
  await page.route("**/home/**", async (route) => {
    const response = await route.fetch({ url: route.request().url().replace("/home/", "/") });
    await route.fulfill({ response });
  });
  await page.goto("about:blank");
  paths.clear();
  await page.goto(`${link.origin}/home/`);
  await button("Turn on Lamp").click();
  await expect.poll(home.moves).toEqual(["on(lamp)"]);
  expect([...paths].filter((path) => !path.startsWith("/home/"))).toEqual([]);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
