import { join } from "node:path";
import { expect, test } from "vitest";
import { describeInstalled, describeList } from "../../services/cli/actions/skill-show.ts";
import { brokenSkillsNotice, describeStatus } from "../../services/cli/actions/status.ts";
import { readConfig } from "../../services/home/config.ts";
import { readSkill } from "../../services/home/skill-folder.ts";
import { skills as checkSkills } from "../../services/tools/doctor/skills.ts";
import { devices, simulated, UNLOCK } from "../support/config.ts";
import { ROOT } from "../support/files.ts";
import { startHome } from "../support/home.ts";

const ON_VACATION = { field: "state.deny_mode", op: "eq", value: "vacation" };

test("a Skill is read back with what it takes to install it again, and is named everywhere once it is broken", async () => {
  const rules = [{ id: "away", actions: ["unlock(back_door)"], approval: { when: [ON_VACATION] } }];
  const home = await startHome({ ...devices({ back_door: simulated("lock") }), rules }, { skills: ["relay"] });
  const offered = { ...readSkill(join(ROOT, "policies/lock")), name: "back", bind: { front_door: "back_door" } };
  const { digest } = await home.call("owner", "skill.add", { ...offered, confirm: true });

  const shown = await home.call("screen", "skill.show", { name: "back" });
  expect(shown).toMatchObject({ ...offered, digest, problems: [] });
  expect(describeInstalled(shown).lines).toEqual(
    expect.arrayContaining([
      "  bindings   --bind front_door=back_door",
      expect.stringContaining('house-wide rule away: an owner must approve it if deny_mode is "vacation"'),
    ]),
  );
  await expect(home.call("porter", "skill.show", { name: "back" })).rejects.toMatchObject({ code: "forbidden" });
  await expect(home.call("owner", "skill.show", { name: "bakc" })).rejects.toThrow(/unknown Skill "bakc".*back/);
  expect(checkSkills(home.paths, readConfig(home.paths)).status).toBe("ok");

  await home.restart(() => home.edit({ ...devices({ back_door: undefined }), rules: [] }));
  const status = await home.call("owner", "status");
  const { lines, exit } = describeStatus(status);
  expect([status.ready, exit]).toEqual([true, 0]);
  expect(lines[0]).toContain("is ready, with 1 broken Skill,");
  const listed = describeList(await home.call("owner", "skill.list")).lines;
  const { detail, fix } = checkSkills(home.paths, readConfig(home.paths));
  for (const text of [lines, listed, [detail, fix]])
    expect(text.join("\n")).toMatch(/back.*broken.*unknown device "back_door".*skillguard skill remove back/s);
  expect(brokenSkillsNotice(status)[0]).toMatch(/broken.*: back$/);
  expect(JSON.stringify(await home.call("phone", "status"))).not.toContain("back_door");
  expect((await home.call("owner", "skill.show", { name: "back" })).policy).toBe(offered.policy);
});

test("a house-wide rule hides no gain from the owner, and a condition that can never hold is refused", async () => {
  const home = await startHome({ rules: [{ id: "away", actions: [UNLOCK], deny: [ON_VACATION] }] }, { skills: [] });
  const offer = (policy) => home.call("owner", "skill.add", { name: "test", policy: JSON.stringify(policy) });
  const leased = { action: UNLOCK, lease: "required" };
  await home.install({ ...leased, deny: [ON_VACATION] });
  expect((await offer({ ...leased, deny: [{ ...ON_VACATION, say: "We are away." }] })).installed).toBe(true);
  expect((await offer(leased)).installed).toBe(false);
  const when = [ON_VACATION, { ...ON_VACATION, value: "none" }];
  await expect(offer({ ...leased, approval: { when } })).rejects.toThrow(/:1:\d+ .*can never all be true/);
});
