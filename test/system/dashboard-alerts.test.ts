import { expect, test } from "vitest";
import { PHONE, signedIn } from "../support/browser.ts";
import { startHome } from "../support/home.ts";

test("a high alert heads the page for as long as its condition holds, and agents are not told of it", async () => {
  const home = await startHome({
    facts: { smoke: { type: "boolean", sources: ["phone"], label: "Smoke", room: "Kitchen" } },
    alerts: [{ id: "smoke", when: { fact: "smoke", value: true }, priority: "high" }],
  });
  const { page } = await signedIn(home, PHONE);
  const warnings = () => page.locator("main > [role=status]").innerText();

  await home.observe("phone", "smoke", true);
  await expect.poll(warnings).toBe("Alert: Smoke (Kitchen) is true.");
  expect(await home.call("porter", "state")).not.toHaveProperty("alerts");
  await home.observe("phone", "smoke", false);
  await expect.poll(warnings).toBe("");
});
