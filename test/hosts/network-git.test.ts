import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../support/files.ts";
import { commitIn, GIT_ENV, git, repositories, serveOverHttp } from "./git-server.ts";
import { PATH, run, startNetwork } from "./network.ts";

/** Approves these remotes, and returns a function that runs a shell line with only what the call is given. */
async function approve(network, git_remotes, userEnv = {}, changes = {}) {
  const { env } = await network.allow(
    { widened: { scripts: {}, git_remotes }, ...changes },
    { ...GIT_ENV, ...userEnv },
  );
  return (line) => run("sh", ["-c", line], { ...GIT_ENV, HOME: "/nonexistent", ...env }, network.workspace);
}

const writeScript = (file, lines) => writeFileSync(file, `#!/bin/sh\n${lines}\n`, { mode: 0o755 });

describe("over HTTP", () => {
  async function withRemote() {
    const remotes = repositories();
    const origin = `http://git.lan:${await serveOverHttp(remotes.root)}`;
    const network = await startNetwork({ names: { "git.lan": "127.0.0.1" } });
    const [helper, asked] = ["helper", "asked"].map((name) => join(network.home, name));
    writeScript(helper, `echo $1 >> ${asked}; cat >> ${asked}; printf 'username=me\\npassword=s3cret\\n'`);
    writeFileSync(join(network.home, ".gitconfig"), `[credential]\nhelper = ${helper}\n`);
    return { ...remotes, origin, network, asked, commit: commitIn(network.workspace, randomBytes(2_000_000)) };
  }

  test("an approved push gets its login from the user's helper, and no program of the agent's runs or sees it", async () => {
    const { origin, network, asked, commit, headOf } = await withRemote();
    const { workspace } = network;
    writeScript(join(workspace, "git"), `touch ${workspace}/ran`);
    git(workspace, "config", "credential.helper", `!${workspace}/git`);
    const shell = await approve(network, [`${origin}/app.git`], { PATH: `${workspace}:.:${PATH}` });

    expect(await shell(`git push ${origin}/app.git main`)).toMatchObject({ code: 0 });
    expect(headOf("app.git")).toBe(commit);
    expect(readFileSync(asked, "utf8")).toBe(`get\nprotocol=http\nhost=${new URL(origin).host}\n`);
    expect(existsSync(join(workspace, "ran"))).toBe(false);
  });

  test("another repository gets no login, and neither does a call that comes after the approved one", async () => {
    const { origin, network, asked, headOf } = await withRemote();
    const shell = await approve(network, [`${origin}/app.git`]);
    expect((await shell(`git push ${origin}/other.git main`)).stderr).toContain("gives a login only for");
    await network.allow({ named_hosts: ["git.lan"] });
    expect((await shell(`git push ${origin}/app.git main`)).stderr).toContain("No git remote is approved");
    expect([headOf("app.git"), headOf("other.git"), existsSync(asked)]).toEqual(["", "", false]);
  });

  test("the user's config counts with the home as the workspace, and not when it is linked into the workspace", async () => {
    const { origin, network, asked } = await withRemote();
    const { home, workspace } = network;
    const url = `${origin}/app.git`;
    renameSync(join(home, ".gitconfig"), join(workspace, "gitconfig"));
    symlinkSync(join(workspace, "gitconfig"), join(home, ".gitconfig"));
    expect((await (await approve(network, [url]))(`git ls-remote ${url}`)).stderr).toContain("the agent can write it");
    expect(existsSync(asked)).toBe(false);

    renameSync(join(workspace, "gitconfig"), join(home, ".gitconfig"));
    const shell = await approve(network, [url], {}, { workspace: home, write: [home] });
    expect(await shell(`git ls-remote ${url}`)).toMatchObject({ code: 0, stderr: "" });
  });
});

// A script stands for ssh here, and runs the command where it is. test/sandbox has a real ssh and sshd.
describe("over ssh", () => {
  async function withRemote(script = 'for command; do :; done; exec sh -c "$command"') {
    const remotes = repositories();
    const network = await startNetwork();
    const [ssh, log] = ["ssh", "log"].map((name) => join(network.home, name));
    writeScript(ssh, `echo "$GIT_PROTOCOL $*" >> ${log}; cd ${remotes.root}; ${script}`);
    writeFileSync(join(network.home, ".gitconfig"), `[core]\nsshCommand = ${ssh}\n`);
    return { ...remotes, network, log, commit: commitIn(network.workspace, randomBytes(2_000_000)) };
  }

  test.each([
    ["git@forge.test:app.git", "git@forge.test"],
    ["ssh://forge.test:2222ROOT/%61pp.git", "-p 2222 forge.test"],
    ["ssh://git@[fd00::1]ROOT/app.git", "git@fd00::1"],
  ])("a push to %s and a clone of it run the user's ssh outside", async (form, destination) => {
    const { network, root, log, commit } = await withRemote();
    const [url, clone] = [form.replace("ROOT", root), folder()];
    const shell = await approve(network, [url]);
    expect(await shell(`git push '${url}' main && git clone '${url}' ${clone}`)).toMatchObject({ code: 0 });
    expect(git(clone, "rev-parse", "HEAD")).toBe(commit);
    expect(readFileSync(log, "utf8")).toMatch(
      new RegExp(`^version=2 .*ForwardAgent=no.* ${destination} git-upload`, "m"),
    );
  });

  test.each([
    "git push git@forge.test:other.git main",
    "git push root@forge.test:app.git main",
    "git push git@other.test:app.git main",
    "git push --receive-pack='touch x; git-receive-pack' git@forge.test:app.git main",
    'eval "$GIT_SSH_COMMAND" git@forge.test id',
  ])("ssh is not started for: %s", async (line) => {
    const { network, log } = await withRemote();
    const shell = await approve(network, ["git@forge.test:app.git"]);
    expect((await shell(line)).stderr).toContain("lets ssh only fetch from or push to git@forge.test:app.git");
    expect(existsSync(log)).toBe(false);
  });

  test("ssh is not started for a device, although the remote was approved", async () => {
    const { network, log } = await withRemote();
    const shell = await approve(network, ["nuki.lan:app.git"], {}, { forbidden_hosts: ["nuki.lan"] });
    expect((await shell("git push nuki.lan:app.git main")).stderr).toContain("which no call may reach");
    expect(existsSync(log)).toBe(false);
  });

  test("ssh reads no config that is linked into the workspace", async () => {
    const { network, log } = await withRemote();
    mkdirSync(join(network.home, ".ssh"));
    symlinkSync(join(network.workspace, "file"), join(network.home, ".ssh/config"));
    const shell = await approve(network, ["forge.test:app.git"]);
    expect((await shell("git ls-remote forge.test:app.git")).stderr).toContain(".ssh/config, because the agent can");
    expect(readFileSync(log, "utf8")).toContain("-F /dev/null");
  });

  test("ssh's own complaint reaches the agent", async () => {
    const { network } = await withRemote("echo 'Host key verification failed.' >&2; exit 255");
    const shell = await approve(network, ["forge.test:app.git"]);
    const { code, stderr } = await shell("git push forge.test:app.git main");
    expect([code, stderr]).toEqual([128, expect.stringContaining("Host key verification failed.")]);
  });
});
