// The trial of the sandbox, on this machine and on machines that lack something.
import { chownSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { adviceFor } from "../../adapters/sandbox/linux/trial.ts";
import { folder, ROOT } from "../support/files.ts";
import { asUser, begin, USERS } from "./support.ts";

const LAST_TRIAL = ".local/state/skillguard/sandbox/last-trial";

/** Calls a function of the built entry file in a new process. `before` is the program that starts that process. */
async function ask(name, HOME, before = []) {
  const code = `console.log(await (await import("${join(ROOT, "dist/adapters/sandbox/index.js")}")).${name}() ?? "works")`;
  const argv = [...before, process.execPath, "--input-type=module", "--eval", code];
  const { stdout, stderr } = await begin(argv, { cwd: "/", env: { HOME, PATH: "/usr/bin:/bin" } }).ended;
  return (stdout + stderr).trim();
}

const after = (setUp, ...namespaces) => ["unshare", ...namespaces, "sh", "-ec", `${setUp}; exec "$@"`, "sh"];

/** Changes /usr/bin, for one process, through an overlay. */
function withPrograms(change) {
  const top = folder({ "upper/.keep": "", "work/.keep": "" });
  const overlay = `mount -t overlay overlay -o lowerdir=/usr/bin,upperdir=${top}/upper,workdir=${top}/work /usr/bin`;
  return after(`${overlay}; cd /usr/bin; ${change}; cd /`, "--mount");
}

test.each(Object.keys(USERS))("the sandbox works for %s", async (user) => {
  const HOME = folder();
  chownSync(HOME, USERS[user], USERS[user]);
  expect(await ask("trySandbox", HOME, asUser(user))).toBe("works");
});

test.each([
  ["bwrap", "rm bwrap", "sudo apt install bubblewrap"],
  ["nsenter", "rm nsenter", "sudo apt install util-linux"],
  ["a recent bwrap", "cp true bwrap", "--only-upgrade bubblewrap"],
])("a machine without %s is told what to install", async (_, change, advice) => {
  expect(await ask("trySandbox", folder(), withPrograms(change))).toContain(advice);
});

test("a machine with user namespaces switched off is told the setting", async () => {
  // The limit belongs to the new user namespace, so the machine's own is untouched.
  const switchedOff = after("echo 0 > /proc/sys/user/max_user_namespaces", "--map-root-user");
  expect(await ask("trySandbox", folder(), switchedOff)).toContain("sysctl user.max_user_namespaces");
});

test.each([
  [{ "kernel.apparmor_restrict_unprivileged_userns": "1" }, {}, "AppArmor"],
  [{ "kernel.unprivileged_userns_clone": "0" }, {}, "kernel.unprivileged_userns_clone=1"],
  [{ "kernel.apparmor_restrict_unprivileged_userns": "1" }, { isContainer: true }, "--security-opt"],
  [{ "kernel.unprivileged_userns_clone": "0" }, { isRoot: true }, "Check that the kernel"],
])("a failure with the settings %j on the machine %j points to %s", (settings, machine, advice) => {
  expect(adviceFor({ setting: (name) => settings[name], isContainer: false, isRoot: false, ...machine })).toContain(
    advice,
  );
});

test("a recent answer is reused, and an old one or a real trial replaces it", async () => {
  const HOME = folder({ [LAST_TRIAL]: "It was broken." });
  expect(await ask("sandboxProblem", HOME)).toBe("It was broken.");
  utimesSync(join(HOME, LAST_TRIAL), new Date(0), new Date(0));
  expect(await ask("sandboxProblem", HOME)).toBe("works");
  writeFileSync(join(HOME, LAST_TRIAL), "It was broken.");
  expect(await ask("trySandbox", HOME)).toBe("works");
  expect(readFileSync(join(HOME, LAST_TRIAL), "utf8")).toBe("");
});
