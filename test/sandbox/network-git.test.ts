import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitIn, GIT_ENV, git, repositories, serveOverHttp } from "../hosts/git-server.ts";
import { listen } from "../hosts/network.ts";
import { folder } from "../support/files.ts";
import { claudeCode } from "./hook.ts";
import { startMachine } from "./support.ts";

async function projectWithRemote(url) {
  const machine = await startMachine();
  const commit = commitIn(machine.workspace);
  git(machine.workspace, "remote", "add", "origin", url);

  /** Pushes with the user's yes. The same call then runs the shell line in `LINE`, which review never sees. */
  async function push(env) {
    const claude = claudeCode(machine, { ...GIT_ENV, HOME: machine.HOME, ...env });
    await claude.prompt("Publish my work.");
    const call = await claude.propose("Bash", { command: 'git push origin main && sh -c "$LINE"' });
    expect(call.decision, call.reason).toBe("ask");
    return (await call.run()).output;
  }
  return { HOME: machine.HOME, commit, push };
}

function newKey(file) {
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file]);
  return readFileSync(`${file}.pub`, "utf8");
}

/** Runs OpenSSH's server for each connection to a loopback port. It takes the keys in `authorized`. */
async function serveOverSsh() {
  const dir = folder();
  const [hostKey, authorized] = [newKey(join(dir, "host")), join(dir, "authorized")];
  const settings = [`HostKey=${dir}/host`, `AuthorizedKeysFile=${authorized}`, "StrictModes=no", "PermitUserRC=no"];
  const args = ["-i", "-e", "-f", "/dev/null", ...settings.flatMap((setting) => ["-o", setting])];
  mkdirSync("/run/sshd", { recursive: true });
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    spawn("/usr/sbin/sshd", [...args, "-o", `SetEnv=HOME=${dir}`], { stdio: [socket, socket, "ignore"], env: {} });
    socket.destroy();
  });
  return { port: await listen(server), hostKey, authorized };
}

test("an approved push over HTTP gets the user's stored login, and the store stays hidden", async () => {
  const { root, headOf } = repositories();
  const host = `127.0.0.1:${await serveOverHttp(root)}`;
  const { HOME, push, commit } = await projectWithRemote(`http://${host}/app.git`);
  writeFileSync(join(HOME, ".gitconfig"), "[credential]\nhelper = store\n");
  writeFileSync(join(HOME, ".git-credentials"), `http://me:s3cret@${host}\nhttps://me:other@other.test\n`);

  const output = await push({ LINE: "cat ~/.git-credentials; env" });
  expect(headOf("app.git"), output).toBe(commit);
  expect(output).toContain("HOME=");
  expect(output).not.toMatch(/s3cret|other\.test/);
});

test("an approved push over ssh uses the user's key and known hosts, and the key stays hidden", async () => {
  const { root, headOf } = repositories();
  const { port, hostKey, authorized } = await serveOverSsh();
  const { HOME, push, commit } = await projectWithRemote(`ssh://root@127.0.0.1:${port}${root}/app.git`);
  const ssh = join(HOME, ".ssh");
  mkdirSync(ssh);
  writeFileSync(authorized, newKey(join(ssh, "key")));
  // ssh finds the home in the password file, so it must be told of the test's own.
  const GIT_SSH_COMMAND = `ssh -F /dev/null -i ${ssh}/key -o UserKnownHostsFile=${ssh}/known_hosts`;
  const env = { GIT_SSH_COMMAND, LINE: "cat ~/.ssh/key; echo looked" };

  expect(await push(env)).toContain("Host key verification failed");
  writeFileSync(join(ssh, "known_hosts"), `[127.0.0.1]:${port} ${hostKey}`);
  const output = await push(env);
  expect(headOf("app.git"), output).toBe(commit);
  expect(output).toContain("looked");
  expect(output).not.toContain("PRIVATE KEY");
});
