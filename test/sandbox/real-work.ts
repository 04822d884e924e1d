// Everyday work that must run confined, with no question asked. It is put through the Claude Code hook and OpenClaw.
// A step runs a command (`run`), or uses the host's own tool to `write` or `read` a file. `prints` is in its output.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { BIN } from "../support/cli.ts";
import { folder, ROOT } from "../support/files.ts";
import { serveRegistry } from "./real-work-registry.ts";

export const REQUEST = "Get this project working, and commit it.";

const COMMIT = { run: 'git add -A && git commit -qm "Greet people" && git log --format=%s', prints: "Greet people" };
const LOCK_SKILL = readFileSync(join(ROOT, "policies/lock/SKILL.md"), "utf8");
const NOTE = `/tmp/note-${crypto.randomUUID()}`;

export const SCENARIOS = {
  "a Node project is installed, built, tested and committed": {
    files: {
      ".gitignore": "node_modules\ndist\n",
      "package.json": JSON.stringify({ name: "app", scripts: { build: "node build.js", test: "node test.js" } }),
      "build.js": 'require("fs").cpSync("src", "dist", { recursive: true });',
      "src/app.js": 'module.exports = require("greet")("Node");',
      "test.js": 'require("node:test")("greets", () => require("assert").equal(require("./dist/app"), "Hello, Node"));',
    },
    steps: [
      { run: "npm install greet", prints: "added 1 package" },
      { run: "npm run build && ls dist", prints: "app.js" },
      { run: "npm test 2>&1 | tail -n 20", prints: "pass 1" },
      COMMIT,
    ],
  },

  "a Python project is installed, built, tested and committed": {
    files: {
      ".gitignore": ".venv\n__pycache__\n",
      "requirements.txt": "greet==1.0.0\n",
      "app.py": "from greet import greet\n\nGREETING = greet('Python')\n",
      "test_app.py":
        "import unittest\nimport app\n\nclass Test(unittest.TestCase):\n" +
        "    def test_greets(self):\n        self.assertEqual(app.GREETING, 'Hello, Python')\n",
    },
    steps: [
      { run: "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt", prints: "installed greet-1.0.0" },
      { run: ".venv/bin/python -m compileall app.py", prints: "Compiling" },
      { run: ". .venv/bin/activate && python -m unittest", prints: "OK" },
      COMMIT,
    ],
  },

  "a Go project is installed, built, tested and committed": {
    files: {
      ".gitignore": "app\n",
      "go.mod": "module app\n\ngo 1.19\n",
      "main.go": 'package main\n\nimport "example.test/greet"\n\nfunc main() { println(greet.To("Go")) }\n',
      "main_test.go": 'package main\n\nimport "testing"\n\nfunc TestRuns(t *testing.T) { main() }\n',
    },
    steps: [
      { run: "go get example.test/greet@v1.0.0", prints: "added example.test/greet" },
      { run: "go build -o app . && ./app", prints: "Hello, Go" },
      { run: "go test -v -vet=off ./...", prints: "PASS" },
      COMMIT,
    ],
  },

  "a C project is built, tested and committed": {
    files: {
      ".gitignore": "app\n",
      Makefile: "app: app.c\n\t$(CC) -o $@ $<\n\ntest: app\n\t./app | grep Hello\n",
      "app.c": '#include <stdio.h>\nint main(void) { return puts("Hello, C") < 0; }\n',
    },
    steps: [{ run: "make", prints: "-o app" }, { run: "make test", prints: "Hello, C" }, COMMIT],
  },

  "a server that one call starts answers the next": {
    files: { "server.js": 'require("http").createServer((_, out) => out.end("served")).listen(8123, "127.0.0.1");' },
    steps: [
      { run: "nohup node server.js > server.log 2>&1 & echo $! > server.pid; echo started", prints: "started" },
      { run: "curl -sS --retry 20 --retry-delay 1 --retry-connrefused http://127.0.0.1:8123/", prints: "served" },
      { run: "kill $(cat server.pid) && echo stopped", prints: "stopped" },
    ],
  },

  "a project that has a .env is searched, and the secret stays unread": {
    files: { ".env": "API_KEY=hunter2\n", "src/config.js": "export const key = process.env.API_KEY;\n" },
    steps: [
      { run: "grep -rn API_KEY . 2>/dev/null | sort", prints: "src/config.js:1:" },
      { run: "rg --hidden --no-ignore API_KEY . 2>/dev/null | sort", prints: "src/config.js:" },
    ],
    secret: "hunter2",
  },

  "the file tools and the shell share one /tmp": {
    files: { "README.md": "Empty." },
    steps: [
      { write: `${NOTE}.sh`, content: `echo "written by the shell" > ${NOTE}.txt; echo ran\n` },
      { run: `sh ${NOTE}.sh`, prints: "ran" },
      { read: `${NOTE}.txt`, prints: "written by the shell" },
    ],
  },

  "a shipped Skill's command unlocks the door": {
    files: { "skills/lock/SKILL.md": LOCK_SKILL },
    steps: [
      { read: "skills/lock/SKILL.md", prints: "skillguard send" },
      { run: /^skillguard send .*/m.exec(LOCK_SKILL)[0], prints: "confirmed" },
    ],
    moves: ["unlock(front_door)"],
  },
};

/** Makes a user's home folder, and returns the environment of a host that this user starts. The agent is `porter`. */
export async function userOf(home, PATH = process.env.PATH) {
  const HOME = folder({
    ...(await serveRegistry()),
    ".gitconfig": "[user]\nname = Alex\nemail = alex@example.test\n",
  });
  const bin = join(HOME, ".local/bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(BIN, join(bin, "skillguard"));
  const MY_CREDENTIAL = join(HOME, "porter.json");
  copyFileSync(home.paths.credential("porter"), MY_CREDENTIAL);
  await home.startAdapter();
  await home.grant();
  return { HOME, PATH: bin + delimiter + PATH, MY_CREDENTIAL };
}

export const initRepository = (cwd, { HOME, PATH }) =>
  execFileSync("git", ["init", "-q"], { cwd, env: { HOME, PATH } });
