import { expect, test } from "vitest";
import { checkPolicies } from "../../services/tools/policy/check.ts";
import { folder } from "../support/files.ts";
import { startHome } from "../support/home.ts";

const airlock = (op, value) => ({
  rules: [
    { id: "airlock", actions: ["on(lamp)", "off(lamp)"], deny: [{ field: "state.devices.front_door", op, value }] },
  ],
});

test("a house-wide deny that misses an unknown device is warned of by its reload, and by policy check", async () => {
  const home = await startHome({}, { skills: [] });
  const policies = ["on(lamp)", "off(lamp)"].map((action) => ({ action, lease: "required" }));
  const skill = folder({ "policy.json": { policies } });
  const checked = () => checkPolicies(home.paths, [skill], {}).issues;
  const message = expect.stringMatching(/rule airlock does not match while front_door is unknown.*op: neq$/);

  expect((await home.reload(airlock("eq", "unlocked"))).warnings).toEqual([message]);
  expect(checked()).toMatchObject([{ severity: "warning", message }]);
  expect((await home.reload(airlock("eq", "unlocked"))).warnings).toBeUndefined();

  expect((await home.reload(airlock("neq", "locked"))).warnings).toBeUndefined();
  expect(checked()).toEqual([]);
});
