import { join } from "node:path";
import { expect, test } from "vitest";
import { signedIn } from "../support/browser.ts";
import { devices, simulated } from "../support/config.ts";
import { startHome } from "../support/home.ts";

test("labels, rooms and units are shown as text, and a light, a blind and a thermostat can be worked", async () => {
  const home = await startHome({
    ...devices({
      ceiling: simulated("light", { label: "Ceiling <b>light</b>", room: "Küche" }),
      blind: simulated("cover", { label: "Blind", room: "Lounge" }),
      radiator: simulated("climate", { label: "Radiator" }),
    }),
    facts: { outside: { type: "number", sources: ["phone"], label: "Outside", room: "Garden", unit: "°C" } },
  });
  const actions = ["on(ceiling)", "set(blind)", "set(radiator)"];
  await home.install({ policies: actions.map((action) => ({ action, lease: "required", owner_override: true })) });
  await home.observe("phone", "outside", 4.5);
  const { page, button, textOf } = await signedIn(home, { viewport: { width: 1280, height: 900 } });
  await expect.poll(textOf("Evidence")).toMatch(/Outside\s+Garden · phone.*4\.5 °C/s);

  await button("On Ceiling <b>light</b> (Küche)").click();
  await expect.poll(() => home.deviceState("ceiling")).toBe("on");
  for (const [field, amount, name, shown] of [
    ["brightness", "40", "On Ceiling <b>light</b> (Küche)", "brightness 40 %"],
    ["temperature", "21.5", "Set Radiator", "temperature 21.5 °C"],
  ]) {
    await expect.poll(() => button(name).getAttribute("aria-busy")).toBe("false");
    await page.getByLabel(field).fill(amount);
    await button(name).click();
    await expect.poll(textOf("Devices")).toContain(shown);
  }

  await page.getByLabel("position").fill("30");
  await button("Set Blind (Lounge)").click();
  await button("Yes, set").click();
  await expect.poll(textOf("Devices")).toContain("position 30 %");
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "house.png") });
});
