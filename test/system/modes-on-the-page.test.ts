import { expect, test } from "vitest";
import { signedIn } from "../support/browser.ts";
import { startHome } from "../support/home.ts";

test("neither an old question nor an overtaken tap ends a mode that was set later", async () => {
  const guard = { type: "string", values: ["off", "away", "lockdown"], initial: "off", sources: ["owner"] };
  const home = await startHome({ facts: { guard } });
  const mode = async () => (await home.call("owner", "state")).facts.find(({ fact }) => fact === "guard").value;
  await home.observe("owner", "guard", "away");
  const { page, button, network, text } = await signedIn(home);

  await button("Set Guard to off").click();
  await home.observe("owner", "guard", "lockdown");
  await page.getByRole("button", { name: "Set Guard to lockdown", pressed: true }).waitFor();
  await button("Yes, set it").click();
  await expect.poll(text).toContain("the home has changed since you were asked");
  expect(await mode()).toBe("lockdown");

  const arrive = await network.hold("observe");
  await button("Set Guard to away").click();
  await arrive.caught();
  await button("Set Guard to lockdown").click();
  await arrive();
  await expect.poll(() => page.locator("[aria-busy=true]").count()).toBe(0);
  expect(await mode()).toBe("lockdown");
});
