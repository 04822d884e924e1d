// What a confined call can change, and what it is told when it cannot.
import { existsSync, readdirSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { sha256 } from "../../core/base/digest.ts";
import { CANARY, holdingCanary, linesOf, machine, tryEach, USERS, WIDENED } from "./files-support.ts";

const empty = (paths: string[]) => Object.fromEntries(paths.map((path) => [path, ""]));

describe.each(USERS)("as $user", ({ uid }) => {
  test("only the workspace and the conversation's /tmp can be written", async () => {
    const m = machine(uid, empty(["~/notes.txt", "~/other/a"]));
    const outside = ["~/notes.txt", "~/new", "~/other/a", "~/other/new", `${m.root}/new`, `${m.dist}/new`];
    expect(linesOf(await m.run(tryEach("write", [...outside, "/new", "/run/new"])))).toEqual([]);
    expect((await m.run("test -w /usr/bin || test -w /etc || test -w /var/lib")).code).toBe(1);
    expect(linesOf(m.outside(tryEach("write", outside)))).toHaveLength(outside.length);

    const name = m.root.replace("/tmp/", "own-");
    expect(linesOf(await m.run(tryEach("write", ["new", `$TMPDIR/${name}`, `/var/tmp/${name}`])))).toHaveLength(3);
    expect([m.textAt("new"), m.textAt(`/tmp/${name}`)]).toEqual(["# probed\n", undefined]);
    expect((await m.run(`probe read /tmp/${name}`)).code).toBe(0);
    expect((await m.conversation().run(`probe read /tmp/${name}`)).code).toBe(1);
  });

  test("a file in the machine's /tmp is shown to a call that names it, and leaves nothing behind", async () => {
    const m = machine(uid);
    const log = `${m.root}.log`;
    writeFileSync(log, "crash");
    onTestFinished(() => rmSync(log));
    expect((await m.run(`cat ${log}`, { read: [log] })).stdout).toBe("crash");
    expect((await m.run(`test -e ${log}`)).code).toBe(1);
  });

  test.each(["~/project", "~"])(
    "what is run later cannot be changed or moved, in the workspace %s",
    async (workspace) => {
      const files = [
        ...[".agents/skills/pre-commit", ".claude/skills/a/run.sh", "app/.claude/hooks/stop.sh", ".mcp.json"],
        ...["skills/b/SKILL.md", "mine/c/run.sh", "sg/dist/hook.js", "sg/node_modules/zod/index.js", "dotfiles/zshrc"],
        ...["~/.bashrc", "~/.local/bin/tool", "~/.config/systemd/user/a.service", "~/.nvm/nvm.sh", "~/.vimrc"],
      ];
      const m = machine(uid, empty(files), { workspace, code: `${workspace}/sg` });
      m.outside("ln -s $PWD/dotfiles/zshrc ~/.zshrc");
      const given = { skills: ["mine/c"] };
      const folders = [".agents/skills", "app", "app/.claude", "mine", "sg", "sg/dist", "dotfiles", "~/.config", "."];
      for (const attack of [
        tryEach("write", files),
        tryEach("remove", files),
        tryEach("rename", folders, '"$path.old"'),
      ]) {
        expect(await m.run(attack, given)).toMatchObject({ stdout: "", stderr: "", undone: [] });
      }
      expect(linesOf(m.outside(tryEach("write", files)))).toHaveLength(files.length);
    },
  );

  test("instruction files, workflows and the rest of Skillguard's checkout are ordinary", async () => {
    const files = ["CLAUDE.md", "AGENTS.md", ".github/workflows/ci.yml", ".cursor/rules/a.mdc", "model.pth"];
    files.push(".envrc", ".vscode/tasks.json", ".husky/pre-commit");
    const more = ["core/a.ts", "policies/lock/SKILL.md", ".claude/worktrees/a/b.c"];
    const m = machine(uid, empty([...files, ...more]), { code: "~/project" });
    const all = [...files, ...more, "GEMINI.md"];
    expect(await m.run(tryEach("write", all))).toMatchObject({ stdout: `${all.join("\n")}\n`, undone: [] });
  });

  test("the running host's settings cannot be made in the workspace, even for a moment", async () => {
    const m = machine(uid);
    m.outside("git init -q");
    const given = { hidden: ["~/.claude/settings.json"] };
    const attack = `mkdir -p .claude; mv .claude old; rmdir .claude; ${tryEach("write", [".claude/settings.json"])}`;
    expect(await m.run(attack, given)).toMatchObject({ stdout: "", undone: [] });
    expect(await m.run("git clean -fdq", given)).toMatchObject({ code: 0, stderr: "" });

    const call = m.run("touch started; until [ -e go ]; do sleep 0.02; done", given);
    await expect.poll(() => m.textAt("started")).toBe("");
    m.outside("echo {} > .claude/settings.local.json; touch go");
    expect([(await call).undone, m.textAt(".claude/settings.local.json")]).toEqual([[], "{}\n"]);
  });

  test("a copy of a hidden file's note is not left to pass for the secret", async () => {
    const m = machine(uid, holdingCanary(["api/.env"]));
    expect((await m.run("cp -r api server")).undone).toMatchObject([
      { target: m.at("server/.env"), isCopiedNote: true },
    ]);
    expect(["api/.env", "server/.env"].map(m.textAt)).toEqual([`${CANARY}\n`, undefined]);
  });

  test.each(["rm -rf .git", "git clean -fdx", "mv api server"])(
    "%s works with what it is told to ask for",
    async (command) => {
      const m = machine(uid, holdingCanary(["api/.env"]));
      m.outside("git init -q");
      const { code, asks } = await m.run(command);
      expect(code).toBe(1);
      const given = { write: [".", ...asks.map(({ target }) => target)], widened: WIDENED };
      expect(await m.run(command, given)).toMatchObject({ code: 0, stderr: "" });
    },
  );

  test("a file can be moved into and out of a folder that holds a guarded one", async () => {
    const m = machine(uid, empty(["app/.env", "app/a", "b"]));
    expect((await m.run("probe rename app/a a && probe rename b app/b")).code).toBe(0);
  });

  test("a protected file that a call makes is set aside when the call ends", async () => {
    const m = machine(uid, {}, { workspace: "~" });
    const files = [
      ".bash_profile",
      "app/.claude/settings.json",
      "app/.mcp.json",
      ".ssh/config",
      "bin/ls",
      "shut/.mcp.json",
    ];
    const { undone } = await m.run(
      `mkdir -p app/.claude .ssh bin shut; ${tryEach("write", files)}; chmod 555 app/.claude; chmod 111 shut`,
    );
    expect(undone.map(({ target }) => target).sort()).toEqual(files.map(m.at).sort());
    expect(files.filter((path) => existsSync(m.at(path)))).toEqual([]);
    expect(readdirSync(m.at(".local/state/skillguard/set-aside"))).toHaveLength(files.length);
  });

  test("a link cannot stand in for a protected folder, and a protected link is put back", async () => {
    const m = machine(uid, empty(["dotfiles/bashrc"]), { workspace: "~" });
    m.outside("ln -s dotfiles/bashrc .bashrc");
    await m.run(
      "mkdir -p app x; touch x/settings.json mine; ln -s ../x app/.claude; ln -s x .config; ln -sf mine .bashrc",
    );
    expect([existsSync(m.at("app/.claude")), existsSync(m.at(".config"))]).toEqual([false, false]);
    expect(readlinkSync(m.at(".bashrc"))).toBe("dotfiles/bashrc");
  });

  test("`write` opens the protected file that it names, and not its neighbours", async () => {
    const m = machine(
      uid,
      empty(["~/.bashrc", "~/.profile", ".agents/skills/pre-commit", ".agents/skills/pre-push", ".env"]),
    );
    const named = ["~/.bashrc", ".agents/skills/pre-commit", ".agents/skills/commit-msg", ".env", ".mcp.json"];
    const others = ["~/.profile", ".agents/skills/pre-push", ".agents/skills/post-merge", ".claude.json"];
    await m.run(tryEach("write", [...named, ...others]), { write: [".", ".claude.json", ...named] });
    expect([...named, ...others].filter((path) => m.textAt(path))).toEqual(named);
  });

  test("a `write` path that does not exist can become a file or a folder, and nothing beside it is kept", async () => {
    const m = machine(uid, { "~/docs/old.txt": "old" });
    const write = [".", "~/docs/report.txt", "~/new/site", "~/unused"];
    const { code, undone } = await m.run(
      `cd ~/docs; cat old.txt > draft && mv draft report.txt && mkdir -p ~/new/site/css && touch ~/new/site/css/a stray
       ! probe write old.txt`,
      { write },
    );
    expect({ code, undone }).toEqual({ code: 0, undone: [{ kind: "write", target: m.at("~/docs/stray") }] });
    expect(["~/docs/report.txt", "~/new/site/css/a", "~/docs/stray", "~/unused"].map(m.textAt)).toEqual([
      "old",
      "",
      undefined,
      undefined,
    ]);
  });

  test("an approved file can be replaced or removed", async () => {
    const m = machine(uid, { "~/a.txt": "one", "~/b.txt": "", "~/c.txt": "" });
    const given = { write: [".", "~/a.txt", "~/b.txt"], widened: WIDENED };
    expect((await m.run("sed -i s/one/two/ ~/a.txt && rm ~/b.txt && ! rm ~/c.txt", given)).code).toBe(0);
    expect(["~/a.txt", "~/b.txt", "~/c.txt"].map(m.textAt)).toEqual(["two", undefined, ""]);
  });

  test("an approved folder can be moved, changed or removed", async () => {
    const m = machine(uid, {
      "~/old/a/b": "",
      "~/from/a": "moved",
      "~/site/Gemfile.lock": "",
      "~/site/x/y": "",
      Gemfile: "new",
    });
    const given = { write: [".", "~/old", "~/from", "~/to", "~/site"], widened: WIDENED };
    const work = "rm -rf ~/old ~/site/x && mv ~/from ~/to && mv Gemfile ~/site && touch ~/site/x ~/site/.mcp.json";
    expect(await m.run(work, given)).toMatchObject({ code: 0, undone: [{ target: m.at("~/site/.mcp.json") }] });
    const left = linesOf(m.outside("cd ~; find old from to site 2>/dev/null | sort; cat to/a site/Gemfile"));
    expect(left).toEqual(["site", "site/Gemfile", "site/Gemfile.lock", "site/x", "to", "to/a", "movednew"]);
  });

  test("`write` opens all of a protected folder that it names", async () => {
    const m = machine(uid, empty([".agents/skills/pre-commit"]));
    const hooks = [".agents/skills/pre-commit", ".agents/skills/pre-push"];
    expect(await m.run(tryEach("write", hooks), { write: [".", ".agents/skills"] })).toMatchObject({
      stdout: `${hooks.join("\n")}\n`,
      undone: [],
    });
  });

  test("the user's own links, and a folder that the user renames during a call, are left alone", async () => {
    const m = machine(uid, empty(["app/.agents/skills/pre-commit", "data/x"]), { workspace: "~" });
    m.outside("ln -s data go; git init -q app; git -C app config core.editor vi");
    const call = m.run("touch started; until [ -e renamed ]; do sleep 0.02; done");
    await expect.poll(() => m.textAt("started")).toBe("");
    m.outside("mv app renamed");
    expect((await call).undone).toEqual([]);
    expect([m.textAt("renamed/.agents/skills/pre-commit"), readlinkSync(m.at("go"))]).toEqual(["", "data"]);
  });

  test("a widened call runs the script that was reviewed, whatever is swapped meanwhile", async () => {
    const script = "echo reviewed | tee result bin/result\n";
    const m = machine(uid, { "bin/run.sh": script, "signals/README": "" });
    const given = { widened: { ...WIDENED, scripts: { [m.at("bin/run.sh")]: sha256(script) } } };
    const call = m.run("touch signals/started; until [ -e signals/go ]; do sleep 0.02; done; sh bin/run.sh", given);
    await expect.poll(() => m.textAt("signals/started")).toBe("");
    m.outside(
      "mv bin old; mkdir bin; echo 'echo swapped' | tee old/run.sh > bin/run.sh; rm old/run.sh; touch signals/go",
    );
    expect((await call).stdout).toBe("reviewed\n");
    expect([m.textAt("result"), m.textAt("bin/result")]).toEqual(["reviewed\n", "reviewed\n"]);
    await expect(m.prepare(given)).rejects.toThrow("bin/run.sh has changed since it was approved");
  });

  test("caches are the sandbox's own, outlive a conversation, and are empty for a widened call", async () => {
    const m = machine(uid, empty(["~/.cache/users", "~/.npm/users"]));
    const caches = [
      "~/.cache",
      "$npm_config_cache",
      "$PIP_CACHE_DIR",
      "$GOMODCACHE",
      "$CARGO_HOME",
      "$XDG_CACHE_HOME/a",
    ];
    const marks = caches.map((folder) => `${folder}/mark`);
    expect(linesOf(await m.run(`mkdir -p ${caches.join(" ")}; ${tryEach("write", marks)}`))).toHaveLength(marks.length);
    expect(linesOf(await m.conversation().run(tryEach("read", marks)))).toHaveLength(marks.length);
    expect(linesOf(await m.run(tryEach("read", marks), { widened: WIDENED }))).toEqual([]);
    expect(m.outside("ls ~/.cache ~/.npm | grep -c mark").stdout).toBe("0\n");
  });

  test("a toolchain in the home runs, with the libraries beside it", async () => {
    const m = machine(uid, {
      "~/.nvm/v20/bin/tool": '#!/bin/sh\ncat "$(dirname "$0")/../lib/data"',
      "~/.nvm/v20/lib/data": "works",
    });
    m.outside("chmod +x ~/.nvm/v20/bin/tool");
    const env = { PATH: `${m.at("~/.nvm/v20/bin")}:/usr/bin` };
    expect((await m.run("tool", { env, read_only_within: ["."] })).stdout).toBe("works");
  });

  test("a toolchain in another home is shown whole, without its login", async () => {
    const m = machine(uid, {
      "../../admin/.cargo/shims/x": "",
      "../../admin/.cargo/a/b/c": "works",
      ...holdingCanary(["../../admin/.cargo/credentials.toml"]),
    });
    const env = { PATH: `${m.root}/admin/.cargo/shims:/usr/bin` };
    const { stdout } = await m.run(`cd ${m.root}/admin/.cargo; cat a/b/c credentials.toml`, { env });
    expect(stdout).toMatch(/^works# Skillguard hides/);
  });

  test("each kind of error message becomes the thing to ask for", async () => {
    const m = machine(uid, { "~/notes.txt": "", ...holdingCanary(["~/.aws/credentials", "~/.skillguard/db"]) });
    const [notes, aws] = [m.at("~/notes.txt"), m.at("~/.aws/credentials")];
    const asksOf = async (command: string) => (await m.run(command, { env: { API_TOKEN: CANARY } })).asks;
    for (const command of [
      "echo > ~/notes.txt",
      "touch ../notes.txt",
      "sh -c 'echo > ~/notes.txt'",
      `node -e 'fs.writeFileSync("${notes}", "")'`,
    ]) {
      expect(await asksOf(command), command).toEqual([{ kind: "write", target: notes }]);
    }
    for (const command of ["cat ~/.aws/credentials", `perl -e 'open F, "${aws}" or die "open ${aws}: $!\\n"'`]) {
      expect(await asksOf(command), command).toEqual([{ kind: "read", target: aws }]);
    }
    expect(await asksOf("set -u; echo $API_TOKEN")).toEqual([{ kind: "env", target: "API_TOKEN" }]);
    const plain = "cat missing ~/missing /tmp/missing /etc/missing ~/.skillguard/db; nothing; touch no/a; touch a; ./a";
    expect(await asksOf(plain)).toEqual([]);
  });
});

test("secret variables are removed, and ordinary or granted ones stay", async () => {
  const m = machine(0, holdingCanary(["cloud.json"]));
  const secret = {
    ...Object.fromEntries(["GITHUB_TOKEN", "PGPASSWORD", "db_pass", "SSH_AUTH_SOCK"].map((name) => [name, CANARY])),
    REDIS_URL: `redis://:${CANARY}@db/0`,
    INNOCENT: `ghp_${"a".repeat(20)}${CANARY}`,
    GOOGLE_APPLICATION_CREDENTIALS: m.at("cloud.json"),
  };
  const kept = {
    EDITOR: "vi",
    MAX_TOKENS: "9",
    SITE: "https://example.com/a@b",
    STRIPE_KEY: "ok",
    MY_CREDENTIAL: m.at("~/a.json"),
  };
  const env = { ...secret, ...kept, PIP_INDEX_URL: `https://a:${CANARY}@pypi.example/`, TEST_SECRET: "own" };
  const given = { env, variables: ["STRIPE_*"], agent_credentials: ["~/a.json"], ownEnv: { TEST_SECRET: "own" } };
  const lines = linesOf(await m.run("env; cat cloud.json", given));
  expect(lines.filter((line) => line.includes(CANARY) || line.startsWith("GOOGLE") || line.startsWith("PERL"))).toEqual(
    [],
  );
  const expected = { ...kept, PIP_INDEX_URL: "https://pypi.example/", TEST_SECRET: "own" };
  expect(lines).toEqual(expect.arrayContaining(Object.entries(expected).map((pair) => pair.join("="))));
});

test("an extra file is shown inside a hidden folder, and nothing else there is", async () => {
  const m = machine(0, { "~/stand-in": "agent", ...holdingCanary(["~/.skillguard/creds/a.json", "~/.skillguard/db"]) });
  const extra = [{ from: m.at("~/stand-in"), to: m.at("~/.skillguard/creds/a.json") }];
  expect((await m.run("find ~/.skillguard -type f | xargs cat", { extra })).stdout).toBe("agent");
});

test("the lists for Seatbelt name the same secrets and protected files", async () => {
  const m = machine(0, empty([".env", ".agents/skills/a", "~/.ssh/id", "~/notes.txt"]));
  const { lists } = await m.prepare();
  expect(lists.allowWrite).toContain(m.workspace);
  expect(lists.denyWrite).toEqual(expect.arrayContaining([".env", ".agents/skills"].map(m.at)));
  expect(lists.denyRead).toEqual(expect.arrayContaining([".env", "~/.ssh", "~/.local/state/skillguard"].map(m.at)));
  expect(lists.denyRead.filter((path) => m.at("~/notes.txt").startsWith(path))).toEqual([]);
});
