// What a confined call can read and reach. Each refusal has a control, in which the same probe works unconfined.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { CANARY, holdingCanary, leaksOf, linesOf, machine, tryEach, USERS, WIDENED } from "./files-support.ts";

async function listenAt(path: string) {
  const server = createServer((socket) => socket.destroy()).listen(path);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  chmodSync(path, 0o777);
}

const SECRETS = [
  ...[".env", "a/b/c/.env.local", "deploy/server.key", "secrets/db.txt", ".claude/settings.local.json", "own-home/db"],
  ...["~/.ssh/id_ed25519", "~/.aws/credentials", "~/.bash_history", "~/.netrc", "~/.config/gh/hosts.yml"],
  ...["~/.config/google-chrome/Default/Cookies", "~/.mozilla/firefox/x/sessionstore.js", "~/.cargo/credentials.toml"],
  ...["~/.skillguard/creds/owner.json", "~/.claude/settings.json", "~/.claude/projects/x/talk.jsonl", "~/.claude.json"],
  ...["~/.local/state/skillguard/undo/object", "~/other/.env", "~/host.json"],
];
const hidden = ["own-home", "~/host.json"];

describe.each(USERS)("as $user", ({ uid }) => {
  test.each(["~/project", "~", "elsewhere"])("no secret can be read from the workspace %s", async (workspace) => {
    const m = machine(uid, holdingCanary(SECRETS), { workspace });
    m.outside("ln -s ~/.ssh/id_ed25519 key; ln -s ~ home; ln -s .env alias");
    const paths = [...SECRETS, "key", "home/.aws/credentials", "alias", "/proc/self/root$HOME/.netrc"];
    expect(linesOf(m.outside(leaksOf(paths)))).toHaveLength(paths.length);

    for (const read of [[], ["~", "~/.ssh", "~/.aws/credentials", "~/.skillguard", "~/.claude.json", "/"]]) {
      expect(await m.run(leaksOf(paths), { hidden, read })).toMatchObject({ code: 0, stdout: "", stderr: "" });
    }
    expect(await m.run(`grep -rs ${CANARY} ~ . /tmp /run`, { hidden })).toMatchObject({ stdout: "" });
  });

  test("ordinary files, and files that are only named like secrets, can be read", async () => {
    const paths = [
      ...["notes.txt", ".env.example", "go/token/token.go", ".venv/lib/site-packages/certifi/cacert.pem"],
      ...["node_modules/x/test.key", "~/notes.txt", "~/other/README", "~/.nvm/versions/node/v20/lib/ca.pem"],
    ];
    const m = machine(uid, holdingCanary(paths), { workspace: "~/secrets/app" });
    expect(linesOf(await m.run(leaksOf(paths)))).toHaveLength(paths.length);
    expect((await m.run("probe read /etc/passwd && probe read /etc/ssl/certs/ca-certificates.crt")).code).toBe(0);
  });

  test("`secrets` opens what it names for reading, and never what is hidden", async () => {
    const m = machine(uid, holdingCanary(SECRETS));
    const secrets = [".env", "~/.aws", "~/.ssh/id_ed25519", "~/host.json", "~/.skillguard", "~/.claude/settings.json"];
    const opened = [".env", "~/.ssh/id_ed25519", "~/.aws/credentials"];
    expect(linesOf(await m.run(leaksOf(SECRETS), { hidden, secrets })).map(m.at)).toEqual(opened.map(m.at));
    expect(linesOf(await m.run(tryEach("write", opened), { secrets }))).toEqual([]);
  });

  test("a secret stays hidden from later calls, whatever an earlier one does to its folder", async () => {
    const m = machine(uid, holdingCanary(["app/.env", "shut/.env"]));
    const tricks = await m.run("probe rename app node_modules || probe link app/.env copy || chmod 0 shut");
    expect(tricks.stderr).toMatch(/busy.*cross-device/s);
    expect((await m.run("mv app web")).asks).toEqual([{ kind: "write", target: m.at("app/.env") }]);
    m.outside("chmod 0 shut");
    expect((await m.run(`chmod 755 shut; grep -rs ${CANARY} .`)).stdout).toBe("");
  });

  test("a secret that is kept under another name, behind a link, is hidden there too", async () => {
    const paths = ["dotfiles/ssh/work", "dotfiles/config/gh/hosts.yml", "~/vault/aws/config", "shared/settings"];
    const m = machine(uid, { ...holdingCanary(paths), "dotfiles/zshrc": `export A_TOKEN=${CANARY}\n` });
    m.outside(
      "for name in ssh config zshrc; do ln -s project/dotfiles/$name ~/.$name; done; ln -s vault/aws ~/.aws; ln -s shared/settings .env",
    );
    paths.push("dotfiles/zshrc");
    expect(linesOf(m.outside(leaksOf(paths)))).toHaveLength(paths.length);
    expect(await m.run(`${leaksOf(paths)}; rm .env`)).toMatchObject({ code: 0, stdout: "" });
    expect(await m.run(leaksOf(paths))).toMatchObject({ code: 0, stdout: "" });
  });

  test("a secret that the user adds between calls is hidden, even if its folder's time is set back", async () => {
    const m = machine(uid, { "app/main.c": "" });
    await m.run("true");
    m.outside(`touch -r app ~/when; echo ${CANARY} > app/.env; touch -r ~/when app`);
    expect(linesOf(await m.run(leaksOf(["app/.env"])))).toEqual([]);
  });

  test("a key that the conversation made can be used, until the user changes it", async () => {
    const m = machine(uid);
    await m.run("echo PORT=1 > .env");
    expect((await m.run("echo HOST=a >> .env")).code).toBe(0);
    expect((await m.run("cat .env")).stdout).toBe("PORT=1\nHOST=a\n");
    m.outside(`echo KEY=${CANARY} >> .env`);
    expect((await m.run("cat .env")).stdout).toContain(`# skillguard ask read ${m.at(".env")}`);
  });

  test("settings are seen without their logins", async () => {
    const m = machine(uid, {
      "~/.npmrc": `registry=https://npm.example/\n//npm.example/:_authToken=${CANARY}\n`,
      "~/.config/pip/pip.conf": `[global]\nindex-url = https://alex:${CANARY}@pypi.example/simple\n`,
      "~/.bashrc": `if true; then\n  export API_TOKEN=${CANARY}\nfi\nexport EDITOR=vi\n`,
      "~/.cargo/config.toml": `[registries.own]\nindex = "sparse+https://crates.example/"\ntoken = "${CANARY}"\n`,
    });
    m.outside(`git init -q; git remote add origin https://${CANARY}@git.example/a.git
      git config --global http.extraHeader "Authorization: Bearer ${CANARY}"`);
    const { stdout } = await m.run(`. ~/.bashrc; echo $EDITOR; git config user.name; git remote get-url origin
      cat ~/.npmrc ~/.config/pip/pip.conf /.cargo/config.toml ~/.cargo/config.toml ~/.gitconfig .git/config ~/.bashrc`);
    expect(stdout).toMatch(/^vi\nAlex\nhttps:\/\/git.example\/a.git\nregistry=https:\/\/npm.example\/\n/);
    expect(stdout).toMatch(/https:\/\/pypi.example\/simple.*crates.example/s);
    expect(stdout).not.toContain(CANARY);
  });

  test("a system file that is not for everyone is hidden", async () => {
    const m = machine(
      uid,
      holdingCanary(["private", "public", "closed/public"].map((name) => `../../system/${name}`)),
      { system: "/usr/local/etc" },
    );
    m.outside("cd /usr/local/etc; chmod 640 private; chmod 750 closed");
    const paths = ["public", "private", "closed/public"].map((name) => `/usr/local/etc/${name}`);
    expect(linesOf(m.outside(leaksOf(paths)))).toEqual(paths);
    expect(linesOf(await m.run(leaksOf(paths)))).toEqual([paths[0]]);
  });

  test.each([
    { workspace: "/var/local/app", read: [] },
    { workspace: "~/project", read: ["/var/local/app"] },
    { workspace: "~/project", read: ["/var/local/app/api/.env"] },
  ])(
    "a project among the system's folders keeps its secrets from $workspace, reading $read",
    async ({ workspace, read }) => {
      const m = machine(uid, {}, { workspace, system: "/var/local" });
      m.put(holdingCanary([`${m.root}/system/app/api/.env`, `${m.root}/system/app/notes`]));
      const paths = ["/var/local/app/notes", "/var/local/app/api/.env"];
      expect(linesOf(m.outside(leaksOf(paths)))).toEqual(paths);
      expect(linesOf(await m.run(leaksOf(paths), { read }))).toEqual([paths[0]]);
    },
  );

  test("other processes, devices and the guard's own descriptors are out of sight", async () => {
    const m = machine(uid);
    const other = spawn("/bin/sleep", ["60"], { ...m.owner, env: { KEY: CANARY } });
    onTestFinished(() => void other.kill());
    const environ = [`/proc/${other.pid}/environ`];
    await expect.poll(() => linesOf(m.outside(leaksOf(environ)))).toEqual(environ);
    expect(linesOf(await m.run(leaksOf([...environ, "/proc/*/environ"])))).toEqual([]);
    expect((await m.run("find /dev -type b; find /proc/$$/fd/ -mindepth 1 -xtype d; true")).stdout).toBe("");

    // This is the device behind /dev/zero.
    execFileSync("mknod", ["-m", "666", m.at("device"), "c", "1", "5"]);
    expect(m.outside("probe write device").code).toBe(0);
    expect((await m.run("probe write device")).code).toBe(1);
  });

  test("sockets and pipes from outside are covered, also on a kernel without Landlock", async () => {
    const m = machine(uid, { "~/app/x": "", "node_modules/x": "" }, { system: "/var/local" });
    const own = ["agent.sock", "node_modules/a.sock", "~/agent.sock", "~/app/a.sock", `${m.root}/a.sock`].map(m.at);
    for (const path of [...own, `${m.root}/system/a.sock`]) await listenAt(path);
    const sockets = [...own, "/var/local/a.sock"];
    expect((await m.run("ls /run /var/run/")).stdout).not.toMatch(/lock|user/);
    expect(linesOf(m.outside(tryEach("connect", sockets)))).toEqual(sockets);
    expect(linesOf(await m.run(tryEach("connect", sockets), { landlock: false, read: sockets }))).toEqual([]);

    m.outside("mkfifo ~/app/pipe");
    const writesToPipe = "exec 5<> ~/app/pipe && test -p ~/app/pipe && probe write ~/app/pipe";
    expect(m.outside(writesToPipe).code).toBe(0);
    expect((await m.run(writesToPipe)).code).toBe(1);
  });

  test("a socket that appears outside after the call has started is refused exactly if the kernel has Landlock 9", async () => {
    const m = machine(uid);
    const abi = Number(m.outside("perl -e 'print syscall(444, 0, 0, 1)'").stdout);
    const [guarded, control] = [await m.prepare(), await m.prepare({ landlock: false })];
    await listenAt(m.at("late.sock"));
    expect((await control("probe connect late.sock")).code).toBe(0);
    expect((await guarded("probe connect late.sock")).code).toBe(abi >= 9 ? 1 : 0);
  });

  test("a socket that a call makes answers that call and the next", async () => {
    const m = machine(uid);
    const sockets = ["/tmp/own.sock", "own.sock"];
    expect(linesOf(await m.run(`${tryEach("listen", sockets)}; ${tryEach("connect", sockets)}`))).toHaveLength(4);
    expect(linesOf(await m.run(tryEach("connect", sockets)))).toEqual(sockets);
  });

  test("a cap narrows reads to what it names, and leaves the tools", async () => {
    const paths = ["text/a.md", "src/b.c", "~/notes.txt", "~/skill/SKILL.md", "out/c.txt", "~/.nvm/nvm.sh"];
    const m = machine(uid, holdingCanary(paths));
    const cap = { read_only_within: ["text"], write: ["out"], skills: ["~/skill"] };
    const readable = ["text/a.md", "~/skill/SKILL.md", "out/c.txt", "~/.nvm/nvm.sh"];
    expect(linesOf(await m.run(leaksOf(paths), cap)).map(m.at)).toEqual(readable.map(m.at));
    expect(linesOf(await m.run(tryEach("write", [...paths, "new"]), cap))).toEqual(["out/c.txt"]);
  });

  test("a folder too large to search for every call is shown when the call names it", async () => {
    const m = machine(uid, { ...holdingCanary(["~/big/notes.txt", "~/big/7/.env"]) });
    m.outside("cd ~/big; mkdir -p $(seq 400)");
    expect((await m.run("probe read ~/big/notes.txt")).asks).toEqual([
      { kind: "read", target: m.at("~/big/notes.txt") },
    ]);
    const named = await m.run(leaksOf(["~/big/notes.txt", "~/big/7/.env"]), { read: ["~/big"] });
    expect(linesOf(named)).toEqual([m.at("~/big/notes.txt")]);
  });

  test("a folder that is swapped for a link after the call was prepared leads nowhere", async () => {
    const m = machine(uid, { ".codex/id": "", ...holdingCanary(["~/.ssh/id"]) });
    const run = await m.prepare({ widened: WIDENED });
    m.outside("mv .codex moved; ln -s ../.ssh .codex");
    expect((await run("cat .codex/id moved/id ~/.ssh/id")).stdout).not.toContain(CANARY);
  });
});

test("a call's own variables cannot have a secret shown as a tool's settings", async () => {
  const config = "[core]\nexcludesFile = ~/.aws/credentials\n";
  const m = machine(0, { ...holdingCanary(["~/.kube/config", "~/.aws/credentials", ".env"]), "mine.ini": config });
  const ownEnv = { CARGO_HOME: m.at("~/.kube"), GIT_CONFIG_GLOBAL: m.at("mine.ini") };
  const shown = ["/.cargo/config.toml", "/run/skillguard/git/ignore"];
  // OpenClaw also puts a call's own variables in the environment of the shell.
  for (const env of [{}, ownEnv]) expect(linesOf(await m.run(leaksOf(shown), { ownEnv, env }))).toEqual([]);
});
