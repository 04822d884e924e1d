// Claude Code matches its permission rules against the rewritten call, so the hook applies them to the original.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { answerWithRewrite } from "../../adapters/hosts/claude-code/rewrite.ts";
import { settingsInForce } from "../../adapters/hosts/claude-code/settings-in-force.ts";
import { commandThroughRunner } from "../../adapters/sandbox/index.ts";
import { isolated } from "../support/cli.ts";
import { folder } from "../support/files.ts";

const wrap = (command) => commandThroughRunner({ credential: "/coder.json", session: "s", ticket: "t", command });

/** Returns the hook's answers for a user with these permissions. `files` start from the home folder. */
function userWith(permissions, { mode = "default", files = {} } = {}) {
  const HOME = folder({ ".claude/settings.json": { permissions }, "app/src/a.js": "", ...files });
  const cwd = join(HOME, "app");
  for (const [name, value] of Object.entries({ ...isolated(HOME), CLAUDE_PROJECT_DIR: cwd })) vi.stubEnv(name, value);
  const answer = (tool_name, tool_input, changes, question) => {
    const input = { hook_event_name: "PreToolUse", cwd, permission_mode: mode, tool_name, tool_input };
    return answerWithRewrite(input, { changes, question }, settingsInForce(cwd)).hookSpecificOutput;
  };
  const bash = (command, question) => answer("Bash", { command, timeout: 5 }, { command: wrap(command) }, question);
  return {
    cwd,
    bash,
    decides: (command) => bash(command).permissionDecision ?? "its own prompt",
    file: (tool, file_path) => answer(tool, { file_path }, { file_path: "/elsewhere" }).permissionDecision,
  };
}

const RULES = {
  allow: ["Bash(npm test:*)", "Bash(make)", "Bash(git * main)", "Bash(find *)", "Bash(rm *)", "Bash(./gen > out.txt)"],
  ask: ["Bash(git push *)", "Edit(/**/*.lock)"],
  deny: ["Bash(rm:*)", "Bash(* --force*)", "Read(./private/**)", "Read(*.pem)", "Edit(~/app/vendor)"],
};

const EXPECTED = {
  allow: [
    ...["ls -la", "cat src/*.js | grep -n x | wc -l", "cd src && ls", "git status && git diff --stat", "git branch -a"],
    ...["sed -n 1,5p src/a.js", "grep -r x . 2>/dev/null", "cat vendor/a", "echo rm -rf a", "find . -name '*.js'"],
    ...["npm test", "npm test -- -u 2>&1 | tail", "NODE_ENV=test timeout 30 npm test", "make", "git merge main"],
    "./gen > out.txt",
  ],
  "its own prompt": [
    ...["npm install", "npm tester", "make install", "npm test && ./deploy", "npm test $(./deploy)", "rmdir a"],
    ...["ls > a", "npm test > a", "cat ../other", "cat ~/notes", "cat $FILE", "cd && ls", "cd src && git status"],
    ...["git branch new", "git -c core.pager=x log", "git diff --output=a", "sort -o a b", "sort *", "uniq a b"],
    ...["find . -delete", "sed -n 1w\\ a b", "PATH=. ls", "LD_PRELOAD=a npm test", "ls() { :; }; ls", "ls 'oops"],
    ...["mkdir a", "{ ls; } > a"],
  ],
  ask: ["git push", "ls; git push origin main", "echo > ../.claude/a.lock"],
  deny: [
    ...["rm a", "ls && rm a", "echo $(rm a)", "for f in *; do rm $f; done", "X=1 nice -n 5 rm a", "'rm'  a"],
    ...["# skillguard ask write /a\nrm /a", "ls | xargs rm", "git push --force", "cat private/a", "wc < src/key.pem"],
    ...["cd private && cat a", "echo > vendor/a", "cp a vendor/b"],
  ],
};

test.each(Object.entries(EXPECTED))("the user's rules on the original command give %s", (decision, commands) => {
  const { decides } = userWith(RULES);
  expect(commands.map((command) => [command, decides(command)])).toEqual(
    commands.map((command) => [command, decision]),
  );
});

test("the rewrite keeps the other parameters, and a denial carries no ticket", () => {
  const { bash } = userWith(RULES);
  expect(bash("npm install")).toEqual({
    hookEventName: "PreToolUse",
    updatedInput: { command: wrap("npm install"), timeout: 5 },
  });
  expect(bash("rm a")).toEqual({
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("Bash(rm:*)"),
  });
});

test("Skillguard's question is asked despite an allow rule, and a deny rule beats it", () => {
  const { bash } = userWith(RULES);
  expect(bash("npm test", "Sure?")).toMatchObject({ permissionDecision: "ask", permissionDecisionReason: "Sure?" });
  expect(bash("rm a", "Sure?").permissionDecision).toBe("deny");
});

test.each([
  ["acceptEdits", ["allow", "allow", "allow"]],
  ["dontAsk", ["allow", "allow", undefined]],
  ["plan", ["allow", undefined, undefined]],
  ["auto", ["allow", undefined, undefined]],
  ["bypassPermissions", [undefined, undefined, undefined]],
])("in the mode %s, the hook allows only what that mode would", (mode, decisions) => {
  const { bash, decides } = userWith(RULES, { mode });
  const commands = ["ls", "npm test", "mkdir a && echo > a/b"];
  expect(commands.map((command) => bash(command).permissionDecision)).toEqual(decisions);
  expect(["mkdir ../a", "git push", "rm a"].map(decides)).toEqual(["its own prompt", "ask", "deny"]);
});

test("a rule that was saved for the wrapper allows nothing", () => {
  const [node, runner] = wrap("ls").split(" ");
  for (const rule of [`Bash(${node} ${runner} *)`, `Bash(${node}:*)`]) {
    const files = { "app/.claude/settings.local.json": { permissions: { allow: [rule] } } };
    const { bash, decides } = userWith(RULES, { files });
    expect(bash("./deploy")).toMatchObject({
      permissionDecision: "ask",
      permissionDecisionReason: expect.stringContaining("settings.local.json"),
    });
    expect(decides("npm test")).toBe("allow");
  }
});

test("rules come from every settings file, unless an administrator permits only their own", () => {
  const project = { "app/.claude/settings.json": { permissions: { allow: ["Bash(./deploy)"] } } };
  const managed = (more) => ({ "managed/managed-settings.json": { permissions: { deny: ["Bash(ls *)"] }, ...more } });
  const decisions = (files) => ["./deploy", "ls"].map(userWith({}, { files }).decides);
  expect(decisions({ ...project, ...managed() })).toEqual(["allow", "deny"]);
  expect(decisions({ ...project, ...managed({ allowManagedPermissionRulesOnly: true }) })).toEqual([
    "its own prompt",
    "deny",
  ]);
});

test("a link neither hides a denied file nor brings an outside one in", () => {
  const { cwd, decides } = userWith(RULES);
  symlinkSync("private/a", join(cwd, "hidden"));
  symlinkSync("../notes", join(cwd, "outside"));
  expect(["cat hidden", "cat outside"].map(decides)).toEqual(["deny", "its own prompt"]);
});

test("a file tool that is sent to the conversation's /tmp is judged by the path that it named", () => {
  const { file } = userWith({ allow: ["Read(//tmp/logs/**)"], deny: ["Edit(//tmp/*.sh)"] });
  expect(file("Read", "/tmp/logs/a")).toBe("allow");
  expect(file("Write", "/tmp/logs/a")).toBeUndefined();
  expect(file("Write", "/tmp/a.sh")).toBe("deny");
  expect(file("Write", `/tmp/claude-${process.getuid()}/app/s/scratchpad/a`)).toBe("allow");
});
