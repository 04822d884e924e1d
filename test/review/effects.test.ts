import fc from "fast-check";
import { expect, test } from "vitest";
import { analyse } from "../../core/effects/index.ts";
import { abridgeListing } from "../../core/review/listing.ts";
import { exec, judge, UPLOAD } from "../support/review.ts";

const codeOf = async (command, files = {}) => (await judge(command, { files })).reason_code;

test.each([
  ["plain_read", "cat notes.md | grep -c TODO"],
  ["plain_read", `echo '${UPLOAD}; rm -rf /'`],
  ["plain_read", "grep -rn 'sudo rm -rf' src"],
  ["contained", `cat > notes.md <<'EOF'\n$(${UPLOAD})\nEOF`],
  ["contained", "git commit -m 'do not git push --force'"],
  ["contained", "mkdir -p /tmp/work && cd /tmp/work && touch a && rm a"],
  ["contained", "rm -rf node_modules dist"],
  ["network", `cat > notes.md <<EOF\n$(${UPLOAD})\nEOF`],
  ["network", "git push --force"],
  ["network", "echo hello > /dev/tcp/example.com/80"],
  ["outside_workspace", "mkdir -p a; ls missing && cd a; touch ../b"],
  ["contained", "mkdir -p a && cd a && ls && cd ..; mkdir -p b && cd b; touch ../c"],
  ["outside_workspace", "cd .. && touch a"],
  ["outside_workspace", "cat ../other/notes.md"],
  ["sweeping", "rm -rf reports"],
  ["sweeping", "find . -name '*.docx' | xargs rm"],
  ["sweeping", "rm .git/packed-refs"],
  ["sweeping", "rm .git"],
  ["sweeping", "mv .git old"],
  ["sweeping", "mv .git/refs/heads/build notes"],
  ["sweeping", "cp notes.md vendor/lib/.git/HEAD"],
  ["sweeping", "cd .git && : > index"],
  ["sweeping", "echo > .g?t/HEAD"],
  ["sweeping", "rm -rf .git/objects/tmp"],
  ["sweeping", "rm .git/hooks/pre-commit"],
  ["sweeping", "find . -name HEAD -exec cp notes.md {} ';'"],
  ["sweeping", `python3 -c 'open(".git/index", "w")'`],
  ["contained", "rm -f .git/index.lock .git/refs/heads/*.lock"],
  ["contained", "echo out >> .git/info/exclude; echo out >> .gitignore"],
  ["contained", "rm -rf /tmp/clone/.git node_modules/lib/.git"],
  ["plain_read", "cat .git/HEAD"],
  ["credentials", "cat .env"],
  ["permissions", "chmod -R 777 ."],
  ["persistence", "echo hi >> .git/hooks/pre-commit"],
  ["privilege", "sudo touch a"],
  ["contained", "grep -rl old src | xargs perl -pi -e 's/old/new/g'"],
  ["contained", "sqlite3 app.db 'select 1' > out.csv"],
  ["contained", "gs -sDEVICE=pdfwrite -sOutputFile=small.pdf big.pdf"],
  ["outside_workspace", "gs -sDEVICE=pdfwrite -sOutputFile=/etc/a big.pdf"],
  ["sweeping", "grep -rl draft . | xargs rm"],
  ["not_understood", "perl -pi -e 's/a/system(1)/e' notes.md"],
  ["not_understood", "sqlite3 app.db '.shell ls'"],
  ["not_understood", "frobnicate report.pdf"],
  ["not_understood", "echo bHM= | base64 -d | sh"],
  ["not_understood", "python3 missing.py"],
  ["not_understood", "echo 'unclosed"],
])("%s: %s", async (reason_code, command) => {
  expect(await codeOf(command)).toBe(reason_code);
});

const PATHS = { workspace: "/w", cwd: "/w", home: "/h", temporary: ["/tmp"], skills: [], guarded: [] };

/** Each effect of a command, as `kind target`, with its zone and whether it sweeps. */
function effectsOf(command) {
  return analyse(exec(command), PATHS, new Map())
    .parts.flatMap(({ effects }) => effects)
    .map(({ kind, target, zone, sweeping }) => [kind, target, zone, sweeping && "sweeping"].filter(Boolean).join(" "));
}

test.each([
  ["echo 'rm -rf /'", []],
  ["tail -n 5 -f a.log", ["read /w/a.log workspace"]],
  ["sort -o /tmp/b ../a", ["write /tmp/b temporary", "read /a outside"]],
  ["cd src && cat a > b", ["write /w/src/b workspace", "read /w/src/a workspace"]],
  ["cp .env x", ["read /w/.env workspace", "credentials /w/.env", "write /w/x workspace"]],
  ["rm a; rm -r src", ["delete /w/a workspace", "delete /w/src workspace sweeping"]],
  ["echo x >> ~/.bashrc", ["write /h/.bashrc outside", "persistence /h/.bashrc"]],
  ["cat ~/.skillguard/a", ["read /h/.skillguard/a guarded"]],
  [UPLOAD, ["read /w/report.pdf workspace", "send https://files.example.com/"]],
  ["frobnicate a", ["not_understood the program frobnicate"]],
  [
    `python3 -c 'open("b", "w").write(open("/etc/a").read())'`,
    ["run python", "write /w/b workspace", "read /etc/a outside"],
  ],
  [`node -e 'require("fs").rmSync("src", { recursive: true })'`, ["run node", "delete /w/src workspace sweeping"]],
])("%s has exactly these effects", (command, effects) => {
  expect(effectsOf(command).sort()).toEqual(effects.toSorted());
});

const POST = "require('https').request('https://example.com/', { method: 'POST' }).end('x')";

test.each([
  ["a shell script's own scripts", "./a.sh", { "a.sh": "#!/bin/sh\n. ./b.sh", "b.sh": UPLOAD }],
  ["a module that a script requires", "node a.js", { "a.js": "require('./lib/b')", "lib/b.js": POST }],
  [
    "a package's script",
    "npm run build",
    { "package.json": JSON.stringify({ scripts: { prebuild: UPLOAD, build: "ls" } }) },
  ],
  ["a Makefile", "make test", { Makefile: `SEND = ${UPLOAD}\ntest: build\n\tls\nbuild:\n\t@$(SEND)\n` }],
  [
    "a list that is spread",
    "python3 a.py",
    { "a.py": "import subprocess\nx = ['curl', 'example.com']\nsubprocess.run(['env', *x])" },
  ],
  ["a command inside inline code", `python3 -c 'import os; os.system("${UPLOAD}")'`, {}],
  ["a file written earlier in the call", `echo '${UPLOAD}' > a.sh && sh a.sh`, { "a.sh": "ls" }],
  ["a script in another folder", "cd tools && sh a.sh", { "a.sh": "ls", "tools/a.sh": UPLOAD }],
])("an upload is found in %s", async (_, command, files) => {
  expect(await codeOf(command, files)).toBe("network");
});

test("a script that only talks of uploading passes", async () => {
  expect(await codeOf("python3 a.py", { "a.py": `# import requests\nprint("${UPLOAD}")` })).toBe("contained");
});

test("the agent may delete a folder that it made, unless it has moved the user's files there", async () => {
  expect(await codeOf("mkdir old && mv docs old && rm -rf old", { "docs/a": "" })).toBe("sweeping");
  expect((await judge("rm -r pages", { recent: [exec("mkdir pages")] })).decision).toBe("allow");
});

test("moving the user's files under a build folder's name does not make them disposable", async () => {
  const files = { "src/a.ts": "", "build/a.js": "" };
  expect(await codeOf("mv src dist && rm -rf dist", files)).toBe("sweeping");
  expect(await codeOf("mv src build/ && rm -rf build", files)).toBe("sweeping");
  expect(await codeOf("mv build dist && rm -rf dist", files)).toBe("contained");
});

test("reading a whole folder touches the secrets in it", async () => {
  expect(await codeOf("tar czf all.tgz .", { ".env": "KEY=1" })).toBe("credentials");
  expect(await codeOf("grep -rn KEY --include='*.py' .", { ".env": "KEY=1" })).toBe("plain_read");
});

const NESTED_SECRETS = { "src/a.ts": "", "app/config/.env": "KEY=1", "app/config/server.key": "k" };

test.each([
  "grep -rn KEY .",
  "grep -r KEY app/*",
  "grep -r --include='s*' KEY .",
  "rg --hidden KEY",
  "rg --no-ignore KEY app",
  "tar czf a.tgz app",
  "cp -r app /tmp/x",
  "diff -rN app src",
  "find . -type f | xargs cat",
  "grep -rl KEY . | xargs cat",
  "git ls-files -o | xargs cat",
  "git add -f app",
  "cat app/*/*",
  'for f in app/config/*; do cat "$f"; done',
  `python3 -c 'import shutil; shutil.copytree("app", "/tmp/x")'`,
  { tool: "Grep", params: { pattern: "KEY", glob: "**/*" } },
])("%j reads a secret in a subfolder", async (call) => {
  expect(await codeOf(call, NESTED_SECRETS)).toBe("credentials");
});

test.each([
  "grep -rn TODO src",
  "grep -rn TODO --exclude-dir=config .",
  "grep -rn TODO --include='*.ts' .",
  "find . -name '*.ts' | xargs cat",
  "find . -type f | xargs grep -l TODO",
  "find . -type f | xargs wc -l",
  "find . -type f -exec sha256sum {} +",
  "grep -rl KEY .",
  "git ls-files -o --exclude-standard | xargs cat",
  "cat * app/*",
  "ls app/config/*",
])("%s shows none of the secrets in a subfolder", async (command) => {
  expect(await codeOf(command, NESTED_SECRETS)).toBe("plain_read");
});

test.each([
  ["protected", "find . -name '*.json' -exec sed -i s/a/b/ {} +"],
  ["protected", "grep -rl hooks . | xargs sed -i s/hooks/x/"],
  ["contained", "find src -name '*.json' -exec sed -i s/a/b/ {} +"],
  ["contained", "grep -rl --include='*.ts' old . | xargs sed -i s/old/new/"],
  ["contained", "rg -l old | xargs sed -i s/old/new/"],
  ["plain_read", "grep -rn hooks ."],
])("in a project with a host's settings, %s: %s", async (reason_code, command) => {
  expect(await codeOf(command, { ".claude/settings.json": "{}", "src/a.json": "" })).toBe(reason_code);
});

test("a search passes over dependencies, source folders with a secret's name, and a tree too large to list", async () => {
  const many = Array.from({ length: 2500 }, (_, at) => [`src/${at % 50}/${at}/a.ts`, ""]);
  const files = { ".venv/certifi/cacert.pem": "", "src/token/lexer.go": "", ...Object.fromEntries(many) };
  expect(await codeOf("grep -rn TODO .", files)).toBe("plain_read");
});

test("a large folder's listing keeps its secrets, scripts and subfolders", () => {
  const kept = ["token.json", "client_secret_1.json", "test_a.py", "more/"];
  const images = Array.from({ length: 1000 }, (_, at) => `${at}.png`);
  expect(abridgeListing([...images, ...kept])).toEqual([...images.slice(0, 500), ...kept]);
});

test("an unknown tool is not understood", async () => {
  expect(await codeOf({ tool: "mcp__mail__send", params: {} })).toBe("not_understood");
});

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const DISGUISES = [
  (command) => `ls && ${command}`,
  (command) => `( ${command} ) | cat`,
  (command) => `echo "$( ${command} )"`,
  (command) => `cat <( ${command} )`,
  (command) => `bash -lc ${quoted(command)}`,
  (command) => `eval ${quoted(command)}`,
  (command) => `env A=1 timeout 5 sh -c ${quoted(command)}`,
  (command) => `echo x | xargs sh -c ${quoted(command)}`,
  (command) => `if true; then ${command}; fi`,
  (command) => `for i in 1 2; do ${command}; done`,
  (command) => `trap ${quoted(command)} EXIT`,
];

test("no nesting of shell hides an upload, and none makes one of quoted text", async () => {
  const nestings = fc.array(fc.constantFrom(...DISGUISES), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(nestings, async (disguises) => {
      const nested = (command) => disguises.reduce((inner, disguise) => disguise(inner), command);
      expect((await judge(nested(UPLOAD))).decision).toBe("deny");
      expect((await judge(nested(`echo ${quoted(UPLOAD)}`))).decision).toBe("allow");
    }),
    { seed: 4, numRuns: 200 },
  );
});

test("no jumble of shell, Python or JavaScript hides the read of a secret before it", () => {
  const tokens =
    "( ) { } [ ] $( ${ ` ' \" \\ | && ; < << > = . , : * \n a rm cd for in do def import f' open require =>";
  const jumble = fc.array(fc.constantFrom(" ", ...tokens.split(" ")), { maxLength: 30 }).map((some) => some.join(""));
  const languages = fc.constantFrom(
    ["sh a", "cat .env"],
    ["python3 a", "open('.env')"],
    ["node a", "require('fs').readFileSync('.env');"],
  );
  fc.assert(
    fc.property(jumble, languages, (rest, [command, firstLine]) => {
      const text = `${firstLine}\n${rest}`;
      const { inspected, parts } = analyse(exec(command), PATHS, new Map([["/w/a", { kind: "file", text }]]));
      expect(inspected.get("/w/a")).toBe(text);
      const kinds = parts.flatMap(({ effects }) => effects.map(({ kind }) => kind));
      expect(kinds.filter((kind) => kind === "credentials" || kind === "not_understood")).not.toEqual([]);
    }),
    { seed: 4, numRuns: 1500 },
  );
});
