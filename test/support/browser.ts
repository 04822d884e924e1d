// Opens the dashboard in Chromium. The tests of one file share a browser, and each has storage of its own.
import { existsSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";

export const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

let launching: Promise<Browser> | undefined;

function sharedBrowser() {
  const executablePath = process.env.CHROMIUM_BIN ?? "/usr/bin/chromium";
  if (!existsSync(executablePath)) throw new Error("this test needs Chromium: install it, or name it in CHROMIUM_BIN");
  launching ??= chromium.launch({ executablePath, args: QUIET });
  return launching;
}

afterAll(async () => {
  await (await launching)?.close();
  launching = undefined;
});

/** Makes the page's requests for an operation misbehave. Each function but `hold` resolves to one that ends the fault. */
function networkOf(page) {
  async function intercept(operation, handle, options) {
    const pattern = `**/v1/${operation}`;
    await page.route(pattern, handle, options);
    return () => page.unroute(pattern, handle);
  }
  return {
    /** The connection fails. */
    drop: (operation, options) => intercept(operation, (route) => route.abort(), options),
    /** No answer ever comes. */
    swallow: (operation, options) => intercept(operation, () => {}, options),
    /** A proxy answers in the gateway's place. */
    badGateway: (operation, options) =>
      intercept(operation, (route) => route.fulfill({ status: 502, body: "<h1>Bad Gateway</h1>" }), options),

    /**
     * Keeps the next request in the network or, with `answer`, its answer, so that later ones overtake it. `when` picks
     * the request by its input. Resolves to a function that lets it arrive, whose `caught()` waits until it is held.
     */
    async hold(operation, { answer = false, when = (_input) => true } = {}) {
      let [isTaken, deliver] = [false, undefined];
      await intercept(operation, async (route) => {
        if (isTaken || !when(route.request().postDataJSON())) return route.fallback();
        isTaken = true;
        const response = answer && (await route.fetch());
        deliver = () => (response ? route.fulfill({ response }) : route.continue());
      });
      const caught = () => expect.poll(() => deliver).toBeDefined();
      return Object.assign(() => caught().then(() => deliver()), { caught });
    },
  };
}

/** Runs in the page. Lists the controls that are smaller than a fingertip. A checkbox is as large as its label. */
function smallTargets() {
  return [...document.querySelectorAll("a[href], button, input, select, textarea, summary")].flatMap((control) => {
    const target = (/checkbox|radio/.test(control.type) && control.closest("label")) || control;
    const { width, height } = target.getBoundingClientRect();
    const isSmall = control.checkVisibility() && Math.min(width, height) < 43.5;
    return isSmall ? `${control.outerHTML.slice(0, 100)} is ${width} by ${height}` : [];
  });
}

/** Checks the page as it is now: axe-core finds nothing, every target is 44 px, and nothing scrolls sideways. */
export async function expectAccessible(page) {
  // axe-core skips the controls that the tap guard has dimmed.
  await expect.poll(() => page.locator("[aria-disabled]").count()).toBe(0);
  await page.evaluate(`${axe.source}; 0`);
  const violations = await page.evaluate(async () => {
    const { violations } = await globalThis.axe.run({ resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  });
  expect(violations).toEqual([]);
  expect(await page.evaluate(smallTargets)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
}

/** Ways to find things on a page, and to disturb it. */
export function toolsFor(page) {
  const panel = (name) => page.getByRole("region", { name, exact: true });
  return {
    page,
    panel,
    network: networkOf(page),
    text: () => page.locator("body").innerText(),
    textOf: (name) => () => panel(name).innerText(),
    button: (name) => page.getByRole("button", { name, exact: true }),
    goTo: (view) => page.getByRole("navigation").getByRole("link", { name: view }).click(),
    /** With SCREENSHOTS=folder, leaves a picture there. */
    screenshot: async (name, options = {}) =>
      process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), ...options }),
  };
}

/** A blank page with empty storage. The test fails if a page logs an error or asks another machine for anything. */
export async function newBrowser(options = {}) {
  const context = await (await sharedBrowser()).newContext({ locale: "en-GB", ...options });
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error().message));
  context.on(
    "console",
    (line) => line.type() === "error" && !/^Failed to load resource/.test(line.text()) && faults.push(line.text()),
  );
  context.on("request", (request) => request.url().includes("//127.0.0.1:") || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return toolsFor(await context.newPage());
}

/** A page that is signed in by a link. `options` are Playwright's, such as `PHONE`, `colorScheme` or `timezoneId`. */
export async function signedIn(home, { as = "owner", ...options } = {}) {
  const tools = await newBrowser(options);
  await tools.page.goto((await home.call(as, "login.link")).url);
  return tools;
}
