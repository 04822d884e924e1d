import { expect, test } from "vitest";
import { loadConfig } from "../../core/config/load.ts";
import { decodeText } from "../../core/input/decode.ts";
import { formatIssue } from "../../core/input/issues.ts";
import { compileSkill } from "../../core/policy/compile-skill.ts";
import { loadPolicies } from "../../core/policy/load.ts";
import { configWith } from "../support/config.ts";

const config = loadConfig(JSON.stringify(configWith()), "skillguard.yaml");
const install = (policy, bind = {}) => compileSkill({ name: "x", policy, policy_file: "policy.yaml", bind }, config);

function issuesIn(policy) {
  try {
    return install(policy).problems.map(formatIssue).join("\n");
  } catch (error) {
    return error.message;
  }
}

const withGuard = (guard) => `action: unlock(front_door)\nguards:\n  - { ${guard} }\n`;
const withDeny = (deny) => `action: unlock(front_door)\nlease: required\ndeny:\n  - { ${deny} }\n`;
const PRESENT = withGuard("field: state.presence, op: eq, value: true");

test.each([
  [withGuard("field: state.presense, op: eq, value: true"), '3:14  unknown fact "presense". Did you mean "presence"?'],
  [withGuard("field: state.presence, op: eq, value: 'yes'"), '3:45  state.presence must be a boolean, not "yes"'],
  [withGuard("field: state.presence, op: eq"), "3:5  guards[0].value is required"],
  [withGuard("field: state.presence, op: eq, value: true, values: []"), '3:51  guards[0]: unknown key "values"'],
  [withGuard("field: state.presence, op: like, value: true"), "3:34  guards[0].op must be eq, neq"],
  [withGuard("field: state.presence, op: gt, value: 1"), "3:34  gt needs a number"],
  [withGuard("field: state.presence, op: fresher_than, duration_sec: 5"), "3:34  fresher_than needs a time"],
  [withGuard("field: state.devices.shed, op: eq, value: locked"), '3:14  unknown device "shed"'],
  [withGuard("field: envelope.timestamp, op: gt, value: 0"), "3:14  envelope.timestamp is the sender's own claim"],
  [withGuard("field: envelope.payload.text, op: eq, value: ok"), "3:14  envelope.payload.text is the sender's own"],
  [withGuard("field: state.presence_observed_at, op: fresher_than, duration_sec: 5"), "3:14  warning: any fresh"],
  [withDeny("field: state.presence, op: eq, value: false"), "4:14  state.presence can be missing"],
  [withDeny("field: state.deny_mode, op: in, values: [vacaton]"), '4:48  state.deny_mode must be "none"'],
  [withDeny("field: state.devices.lamp, op: eq, value: 'on'"), "4:14  warning: this deny does not match while lamp"],
  [PRESENT.replace("action: ", "action:\u00a0"), "1:1  this line holds a no-break space"],
  [PRESENT.replace("unlock", "toggle"), "1:9  front_door is a lock: unknown verb"],
  [`${PRESENT}guards: []\n`, '4:1  duplicate key "guards"'],
  [`${PRESENT}denny: []\n`, '4:1  unknown key "denny". Did you mean "deny"?'],
  [`${PRESENT}__proto__: {}\n`, '4:1  the key "__proto__" is not allowed'],
  ["action: unlock(front_door)\nguards: []\n", "2:9  guards needs at least one guard"],
  ["# nothing\n", "1:1  the file is empty"],
])("a faulty policy is named with its line and column: %#", (policy, complaint) => {
  expect(issuesIn(policy)).toContain(`policy.yaml:${complaint}`);
});

test("runaway nesting and runaway aliases are errors, not crashes", () => {
  for (const depth of [40, 20_000]) {
    const value = "[".repeat(depth) + "]".repeat(depth);
    expect(issuesIn(withGuard(`field: state.presence, op: eq, value: ${value}`))).toContain("nesting is deeper");
  }
  const layers = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`)}]`);
  expect(issuesIn(["l0: &l0 x", ...layers].join("\n"))).toMatch(/^policy\.yaml:1:1 .*alias/i);
});

test("a duplicate key is an error in JSON too", () => {
  const text = '{"action": "unlock(a)",\n "lease": "required",\n "action": "lock(a)"}';
  expect(() => loadPolicies(text, "policy.json")).toThrow('policy.json:3:2  duplicate key "action"');
});

const utf16 = (text) => Buffer.from(text, "utf16le");

test.each([
  ["a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["UTF-16LE", (text) => utf16(`\ufeff${text}`)],
  ["UTF-16BE", (text) => utf16(`\ufeff${text}`).swap16()],
])("a file with %s reads like a clean one", (_, save) => {
  const text = `# café\n${PRESENT}`;
  expect(decodeText(save(text), "policy.yaml")).toBe(text);
});

test.each([
  ["Latin-1", Buffer.from("# café\n", "latin1"), "is not valid UTF-8"],
  ["UTF-16LE with no BOM", utf16("a: b\n"), "UTF-16 with no byte-order mark"],
  ["UTF-16BE with no BOM", utf16("# café\n").swap16(), "UTF-16 with no byte-order mark"],
  ["UTF-16 that is cut short", utf16("\ufeffa: b").subarray(0, -1), "is not valid UTF-16LE"],
  ["UTF-32", Buffer.from([0xff, 0xfe, 0, 0, 0x61, 0, 0, 0]), "UTF-32"],
])("a file in %s is refused with the cause, not misread", (_, bytes, cause) => {
  expect(() => decodeText(bytes, "policy.yaml")).toThrow(cause);
  expect(() => decodeText(bytes, "policy.yaml")).toThrow("Save it as UTF-8");
});

test("binding renames devices, facts and principals, and refuses a name that the policy does not mention", () => {
  const policy = JSON.stringify({
    action: "unlock(door)",
    guards: [
      { field: "state.lease.scope", op: "includes", value: "unlock(door)" },
      { field: "state.seen_source", op: "in", values: ["eye"] },
    ],
  });
  const bound = install(policy, { door: "front_door", seen: "presence", eye: "phone" });
  expect(bound.problems).toEqual([]);
  expect(bound).toMatchObject({
    policies: [
      {
        action: "unlock(front_door)",
        guards: [{ value: "unlock(front_door)" }, { field: "state.presence_source", values: ["phone"] }],
      },
    ],
  });
  expect(() => install(policy, { gate: "front_door" })).toThrow("cannot bind gate");
});
