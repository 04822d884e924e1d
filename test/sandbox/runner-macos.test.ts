// What can be checked of macOS's sandbox on Linux: the profile that it asks Seatbelt to enforce, and its process groups.
// Seatbelt itself is not run.
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { openSeatbelt } from "../../adapters/sandbox/macos/index.ts";
import { copyingProfile } from "../../adapters/sandbox/macos/profile.ts";
import { startConfined } from "../../adapters/sandbox/start.ts";
import { folder } from "../support/files.ts";

async function open() {
  const seatbelt = await openSeatbelt();
  onTestFinished(seatbelt.close);
  return seatbelt;
}

async function launchIn(workspace, more = {}) {
  const seatbelt = await open();
  const paths = {
    allowWrite: [workspace],
    denyWrite: [`${workspace}/Makefile`],
    denyRead: ["/Users/ada/.ssh", "/Users/ada/state"],
    allowRead: ["/Users/ada/state/caches"],
  };
  const inside = { workspace, cwd: workspace, env: {}, temporary: "/Users/ada/state/tmp", extra: [], ...more };
  const launch = seatbelt.launchCall({ paths }, inside);
  return { ...launch, profile: launch.argv[2], port: seatbelt.filterPort };
}

/** Returns the text of a profile's rules that begin with these words. */
const rules = (profile, opening) =>
  profile
    .split(/\n(?=\()/)
    .filter((rule) => rule.startsWith(`(${opening}\n`))
    .join("\n");

test("a call starts under sandbox-exec with no shell before it, in a profile that has its paths", async () => {
  const workspace = `${folder({ "ada's project/a": "" })}/ada's project`;
  const before = process.cwd();
  const { argv, cwd, profile } = await launchIn(workspace);
  expect({ argv, cwd }).toEqual({ argv: ["/usr/bin/sandbox-exec", "-p", profile], cwd: workspace });
  expect(profile).toMatch(/^\(version 1\)\n\(deny default/);
  expect(rules(profile, "allow file-write*")).toContain(`(subpath "${workspace}")`);
  expect(rules(profile, "deny file-write*")).toContain(`(subpath "${workspace}/Makefile")`);
  expect(rules(profile, "deny file-write*")).toContain(`(subpath "${workspace}/.git/hooks")`);
  expect(rules(profile, "deny file-read*")).toContain('(subpath "/Users/ada/.ssh")');
  expect(rules(profile, "allow file-read*")).toContain('(subpath "/Users/ada/state/tmp")');
  expect(process.cwd()).toBe(before);
});

test("a call can connect only to the filter's port, and to sockets in its temporary folder", async () => {
  const { profile, port } = await launchIn(folder());
  expect(profile.match(/^\(allow network(\*|-outbound).*/gm)).toEqual([
    '(allow network-outbound (remote unix-socket (subpath "/Users/ada/state/tmp")))',
    `(allow network-outbound (remote ip "localhost:${port}"))`,
  ]);
});

test("a file that Linux would mount is named, and opened, at its real path", async () => {
  const extra = [{ from: "/Users/ada/state/npmrc", to: "/run/skillguard/npmrc" }];
  const { env, profile } = await launchIn(folder(), { extra, env: { npm_config_userconfig: extra[0].to } });
  expect(env).toEqual({ npm_config_userconfig: extra[0].from, TMPDIR: "/Users/ada/state/tmp" });
  expect(rules(profile, "allow file-read*")).toContain(`(subpath "${extra[0].from}")`);
});

test("the profile for copying between temporary folders reads nothing else of the user's", () => {
  const [from, to] = [folder(), folder()];
  const profile = copyingProfile(from, to);
  expect(rules(profile, "deny file-read*")).toContain('(subpath "/")');
  expect(rules(profile, "allow file-write*").match(/subpath "[^"]*"/g)).toEqual([`subpath "${to}"`]);
});

test("only the filter's port is served, because every other is the machine's", async () => {
  const seatbelt = await open();
  expect((await seatbelt.listen(seatbelt.filterPort)).address()).toMatchObject({ address: "127.0.0.1" });
  await expect(seatbelt.listen(8123)).rejects.toThrow("the machine's own");
});

test("a call's process group counts as a job, and ends with the enclosure", async () => {
  const seatbelt = await open();
  const { child, group } = startConfined({ argv: ["/bin/sleep"], env: {} }, ["600"], Array(4).fill("ignore"));
  seatbelt.adopt(await group);
  expect(seatbelt.hasJobs()).toBe(true);
  await seatbelt.close();
  expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
  expect(seatbelt.hasJobs()).toBe(false);
});
