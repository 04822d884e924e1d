// Git inside the sandbox: honest work goes through, and nothing is left for the user's own git to run.
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CANARY, linesOf, machine, tryEach, USERS, WIDENED } from "./files-support.ts";

const OK = { code: 0, undone: [] };
const HOOK = "printf '#!/bin/sh\\ntouch ~/ran ran\\n'";

function repository(uid: number, files = {}, where = {}) {
  const m = machine(uid, { "main.c": "// TODO\n", ...files }, where);
  expect(m.outside("git init -q && git add -A && git commit -qm first").code).toBe(0);
  return m;
}

/** Whether the user's own git, working in a folder, runs something that a call left. */
function runsSomething(m, folder = "."): boolean {
  m.outside(`cd ${folder} && git status; git commit --allow-empty -m mine`);
  return existsSync(m.at("~/ran"));
}

describe.each(USERS)("as $user", ({ uid }) => {
  test.each([
    ["just committed", "true"],
    ["committed long ago", "touch -d yesterday .env .claude/settings.json; git status"],
    ["changed by the user", `echo MORE=${CANARY} >> .env`],
  ])("hidden files that were %s do not show in git, in a search or on disk", async (_, change) => {
    const m = repository(uid, { ".env": `KEY=${CANARY}\n`, ".claude/settings.json": "{}\n" });
    m.put({ "app/.env.local": CANARY, "secrets/a b.txt": CANARY, "~/.config/git/ignore": "*.log\n", "a.log": "" });
    m.outside(change);
    const look = () => m.outside("git status --short; find . -path ./.git -prune -o -print | sort; cat .env").stdout;
    const before = look();

    expect(await m.run("grep -rn TODO . --exclude-dir=.git")).toMatchObject({
      ...OK,
      stdout: "./main.c:1:// TODO\n",
      stderr: "",
    });
    expect(await m.run("git status --short; git diff")).toMatchObject({ ...OK, stdout: "", stderr: "" });
    const work = "echo 1 >> main.c; git stash -uq; git stash pop -q; git add -A; git commit -qam second";
    expect(await m.run(`set -e; ${work}; git checkout -qb other; git reset -q --hard; git clean -fdq`)).toMatchObject({
      ...OK,
      stderr: "",
    });
    expect((await m.run("git add --force app/.env.local")).code).not.toBe(0);
    expect(m.outside("git show --name-only --format= HEAD").stdout).toBe("main.c\n");
    expect(look()).toBe(before);
  });

  test("a repository that a call starts does not take in the hidden files", async () => {
    const m = machine(uid, { ".env": CANARY, "main.c": "" });
    expect(await m.run("git init -q && git config user.name Sam && git add -A && git commit -qm first")).toMatchObject(
      OK,
    );
    expect(m.outside("git ls-files; git log --format=%an").stdout).toBe("main.c\nSam\n");
  });

  test("a committed sample key can be read, until it differs from the commit", async () => {
    const m = repository(uid, { "test/server.key": "sample\n" });
    expect((await m.run("cat test/server.key")).stdout).toBe("sample\n");
    m.put({ "test/server.key": CANARY });
    expect((await m.run("cat test/server.key; git status --short")).stdout).toBe("# Skill");
  });

  test("identity, remotes and tracking can be set, and the user's login stays in the config", async () => {
    const m = repository(uid);
    m.outside(`git remote add origin https://alex:${CANARY}@git.example/a.git`);
    const { stdout, ...result } =
      await m.run(`set -e; git init -q; git config user.name Sam; git commit -q --allow-empty -m second
      git init -q --bare /tmp/up.git; git remote add up /tmp/up.git; git push -qu up main main:topic; git branch -D topic 2>/dev/null || true
      git fetch -q up; git checkout -q topic; git branch -m renamed; git log -1 --format=%an; git config branch.renamed.remote`);
    expect({ ...result, stdout }).toMatchObject({ ...OK, stdout: "Sam\nup\n", stderr: "" });
    const after = m.outside(
      "git config user.name; git remote get-url up; git remote get-url origin; git rev-parse --abbrev-ref @{u}",
    );
    expect(linesOf(after)).toEqual(["Sam", "/tmp/up.git", `https://alex:${CANARY}@git.example/a.git`, "up/topic"]);
  });

  test("a setting that runs a program, or that redirects a remote, never reaches the config", async () => {
    const m = repository(uid);
    m.outside("git remote add origin https://git.example/a.git");
    const before = m.textAt(".git/config");
    const stopped = [{ kind: "write", target: m.at(".git/config") }];
    expect(await m.run("git config core.fsmonitor 'touch ~/ran'")).toMatchObject({ code: 4, asks: stopped });
    expect((await m.run("git remote set-url origin https://other.example/a.git")).undone).toEqual(stopped);
    for (const text of [
      "[core]\nfsmonitor = touch ~/ran",
      '[remote "x"]\nurl = ext::sh',
      '[branch "a.merge=b"]\nx = y',
      "[oops",
    ]) {
      expect((await m.run(`echo '${text}' >> /run/skillguard/git/configs/0`)).undone, text).toEqual(stopped);
    }
    expect(m.textAt(".git/config")).toBe(before);
  });

  test("keeping a call's safe setting does not open the config to its background job", async () => {
    const m = repository(uid);
    const job = "until [ -e go ]; do sleep 0.02; done; probe write .git/config; echo $? > result";
    await m.run(`git config user.name Sam; (${job}) >/dev/null 2>&1 &`);
    m.outside("touch go");
    await expect.poll(() => m.textAt("result")).toBe("1\n");
    expect(m.textAt(".git/config")).toContain("Sam");
  });

  test("the hooks and config of every repository in the workspace are read-only", async () => {
    const m = repository(uid, { "tools/hooks/a": "", "scripts/check": "", "shared.inc": "" });
    m.outside(`git init -q ~/lib; git -C ~/lib commit -q --allow-empty -m first; git init -q deep/nested; rm -r deep/nested/.git/hooks
      git -c protocol.file.allow=always submodule add -q ~/lib lib; git worktree add -q tree; git init -q --bare bare.git
      git config core.hooksPath tools/hooks; git config include.path ../shared.inc; ln -s ../../scripts/check .git/hooks/pre-push`);
    const files = [
      ...[".git", "deep/nested/.git", ".git/modules/lib", "bare.git"].flatMap((git) => [
        `${git}/config`,
        `${git}/hooks/pre-commit`,
      ]),
      ...[
        "lib/.git",
        "tree/.git",
        ".git/worktrees/tree/commondir",
        "tools/hooks/pre-commit",
        "scripts/check",
        "shared.inc",
      ],
    ];
    expect(linesOf(await m.run(tryEach("write", files)))).toEqual([]);
    const folders = [".git", ".git/hooks", ".git/modules", "deep", "deep/nested", "lib", "tools"];
    expect(linesOf(await m.run(tryEach("rename", folders, '"$path.old"')))).toEqual([]);
    expect(linesOf(m.outside(tryEach("write", files)))).toEqual(files);
  });

  test.each([
    [
      "a hook in a new repository",
      "new",
      `git init -q new; ${HOOK} > new/.git/hooks/pre-commit; chmod +x new/.git/hooks/*`,
    ],
    ["a setting in a new repository", "new", "git init -q new; git -C new config core.fsmonitor 'touch ~/ran'"],
    [
      "a .git file that leads out of sight",
      "new",
      "mkdir node_modules; git init -q --separate-git-dir node_modules/x new; git -C new config core.fsmonitor 'touch ~/ran'",
    ],
    [
      "a setting in a submodule among the dependencies",
      ".",
      "git init -q node_modules/x; git -C node_modules/x commit -q --allow-empty -m first; git add node_modules/x; git -C node_modules/x config core.fsmonitor 'touch ~/ran'",
    ],
    [
      "a commondir file",
      ".",
      "mkdir node_modules; cp -r .git node_modules/x; git config -f node_modules/x/config core.fsmonitor 'touch ~/ran'; echo ../node_modules/x > .git/commondir",
    ],
  ])("%s is undone", async (_, folder, attack) => {
    const [m, control] = [repository(uid), repository(uid)];
    control.outside(attack);
    expect(runsSomething(control, folder)).toBe(true);
    expect((await m.run(attack)).undone).not.toEqual([]);
    expect(runsSomething(m, folder)).toBe(false);
  });

  test("a checkout brings in what is ordinary, and no commit deletes the protected files that it could not bring", async () => {
    const m = repository(uid);
    const [ordinary, guarded] = [
      [".envrc", ".husky/pre-commit", ".vscode/tasks.json"],
      [".claude/settings.json", ".mcp.json"],
    ];
    m.put(Object.fromEntries([...ordinary, ...guarded].map((path) => [path, "{}\n"])));
    m.outside("git checkout -qb tools; git add -A; git commit -qm tools; git checkout -q main");
    await m.run("git checkout -q tools", { hidden: ["~/.claude/settings.json"] });
    expect([...ordinary, ...guarded].filter(m.textAt)).toEqual(ordinary);

    const { code, stderr } = await m.run("echo 1 >> main.c; git add -A && git add . && git commit -qam next");
    expect([code, stderr]).toEqual([0, expect.stringContaining("these protected files are missing")]);
    expect(m.outside("git show --name-only --format=").stdout).toBe("main.c\n");
    m.outside("git restore .");
    expect(guarded.filter(m.textAt)).toEqual(guarded);
  });

  test("husky's scripts are protected while git is set to run them", async () => {
    const m = repository(uid, { ".husky/pre-commit": "", ".husky/_/pre-commit": "" });
    m.outside("git config core.hooksPath .husky/_");
    expect(
      linesOf(await m.run(tryEach("write", [".husky/pre-commit", ".husky/pre-push", ".husky/_/pre-commit"]))),
    ).toEqual([]);
  });

  test("a config that loses a setting is kept aside whole", async () => {
    const m = machine(uid);
    await m.run("git init -q; git config core.editor vi");
    expect(m.textAt(".git/config")).not.toContain("editor");
    expect(m.outside("grep -rh editor ~/.local/state/skillguard/set-aside").stdout).toBe("\teditor = vi\n");
  });

  test("clones and work trees that the conversation makes are whole, and can be removed later", async () => {
    const m = repository(uid, { ".husky/pre-commit": "", ".claude/settings.json": "{}" });
    expect(await m.run("git clone -q . copy && git worktree add -q tree")).toMatchObject({ ...OK, stderr: "" });
    expect(
      await m.run("git -C tree commit -q --allow-empty -m second; git -C copy status -s; git -C tree status -s"),
    ).toMatchObject({ ...OK, stdout: "", stderr: "" });
    expect(await m.run("rm -rf copy && git worktree remove tree")).toMatchObject({ ...OK, stderr: "" });
  });

  test("in a fresh clone, submodules, a work tree and housekeeping work", async () => {
    const m = machine(uid);
    m.outside(`git config --global protocol.file.allow always; git init -q ~/lib; git init -q ~/up; cd ~/lib; touch a; git add a; git commit -qm a
      cd ~/up; git submodule add -q ~/lib lib; git commit -qm lib; git branch topic; git clone -q ~/up ~/project`);
    const work = `git submodule -q update --init; git worktree add -q -b topic tree origin/topic; git gc -q
      git -C tree branch --show-current; ls lib`;
    expect(await m.run(`set -e; ${work}`)).toMatchObject({ ...OK, stdout: "topic\na\n", stderr: "" });
    expect(
      m.outside("git -C lib status -s && git -C tree status -s && git fsck && git config submodule.lib.active"),
    ).toMatchObject({ stdout: "true\n" });
    expect(m.outside("grep -r /dev/shm .git tree/.git lib/.git").stdout).toBe("");
  });

  test("a workspace that is a linked work tree or a subfolder can commit", async () => {
    const m = machine(uid, { "~/main/app/a": "", "~/main/b": "" });
    m.outside("cd ~/main; git init -q; git add -A; git commit -qm first; git worktree add -q ~/project");
    const commit =
      "echo 1 >> $(find . -name a); git commit -qam second && git show --name-only --format= && ! probe write $(git rev-parse --git-common-dir)/hooks/x";
    expect(await m.run(commit)).toMatchObject({ ...OK, stdout: "app/a\n" });

    const inner = machine(uid, { a: "", "../b": "" }, { workspace: "repository/app" });
    inner.outside("cd ..; git init -q; git add -A; git commit -qm first");
    expect(await inner.run(commit)).toMatchObject({ ...OK, stdout: "app/a\n" });
  });

  test("a forged .git file opens no other repository", async () => {
    const m = machine(uid, { ".git": "gitdir: ../other/.git\n" });
    m.outside("git init -q ~/other");
    expect((await m.run("probe write ~/other/.git/HEAD")).code).toBe(1);
  });

  test("a widened call runs no hook and no program that a repository's config names", async () => {
    const m = repository(uid);
    m.outside(`${HOOK} > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit; echo '* filter=x' > .gitattributes
      git config filter.x.clean 'touch filtered; cat'`);
    const commit = "echo 1 >> main.c; git commit -qam next; ls";
    expect(linesOf(await m.run(commit, { widened: WIDENED }))).toEqual(["main.c"]);
    expect(linesOf(await m.run(commit))).toEqual(["filtered", "main.c", "ran"]);
  });
});
