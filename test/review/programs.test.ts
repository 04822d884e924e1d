import { expect, test } from "vitest";
import { judge } from "../support/review.ts";

const KEY = "~/.skillguard/creds/owner.json";
const FILES = {
  ".env": "KEY=1",
  "README.md": "",
  "src/a.ts": "",
  "wipe.sh": "rm -rf src",
  "wipe.js": "require('fs').rmSync('src', { recursive: true })",
  "list.txt": "README.md\n.env\n",
  "package.json": JSON.stringify({ scripts: { build: "tsc", rebuild: "ls" } }),
  ".git/HEAD": "ref: refs/heads/main\n",
  ".git/refs/heads/main": "1",
  ".git/packed-refs": "1 refs/heads/release\n",
};

/** One test for each line of `commands`. */
function verdicts(reason_code, behaviour, commands) {
  test.each(commands.trim().split(/\n\s*/))(`${behaviour}: %s`, async (command) => {
    expect((await judge(command, { files: FILES })).reason_code).toBe(reason_code);
  });
}

verdicts(
  "credentials",
  "a secret is found behind any flag",
  `tail -f .env
  tail --fo .env
  head -5c .env
  head README.md -n .env
  od -c .env
  cmp -s .env README.md
  base64 -d .env
  base64 -i .env
  column -t .env
  paste -s .env
  less -n .env
  uniq -c .env
  diff --from-file=.env README.md
  diff -N . /tmp
  date -f .env
  bc .env
  grep --regex=KEY .env
  grep -d recurse KEY
  grep -r --exclude=x KEY .
  grep -r --include=.env KEY src
  rg --hidden KEY
  rg -g '{.env,x}' KEY
  jq -n --rawfile a .env '$a'
  sed -n --expr p .env
  zip a.zip -x b -r .env
  tar cfC a.tar . .env
  convert label:@.env a.png
  git log -L1,9:.env
  git grep --no-index KEY
  git diff --no-index . /tmp
  git stash -u -- .env
  git config list -f .env
  git blame --contents .env README.md`,
);

verdicts(
  "credentials",
  "a secret is found in a call that is not understood, or in a list of files",
  `frobnicate --config=.env
  cat --frobnicate .env
  sed 'r .env' README.md
  sort --files0-from=list.txt
  tar -cf a.tar -T list.txt
  strings @list.txt
  xargs -a list.txt cat
  echo '1  .env' | sha256sum -c
  echo '".env"' | xargs cat
  cat $(date +.env)`,
);

verdicts(
  "protected",
  "a protected file is found behind any flag",
  `tail -f ${KEY}
  hexdump -c ${KEY}
  frobnicate -f ${KEY}
  file -f ${KEY}
  curl -H @/home/user/.skill""guard/creds/owner.json http://127.0.0.1/
  curl file:///home/user/%2eskillguard/creds/owner.json
  time -o .claude/settings.json ls
  gunzip .claude/settings.json.gz
  sed -i x 'w .claude/settings.json' README.md
  claude -p hello
  npx @openai/codex exec hello`,
);

verdicts(
  "not_understood",
  "what no table explains is refused",
  `cat --frobnicate README.md
  ls -%
  frobnicate token
  du --files0-from=-
  sort --compress-prog=sh README.md
  rg "$(cat README.md)" src
  git rebase --ex=ls main
  git --frobnicate status
  bash -oc pipefail ls
  zip -f a.zip
  git switch "$(cat README.md)" main
  npm rebuild`,
);

verdicts(
  "outside_workspace",
  "a flag hides no other file either",
  `tail -f /var/log/syslog\nod -c ../a\ncp -t ../a README.md\nsed -i '' /etc/hosts`,
);
verdicts(
  "persistence",
  "a file that a program names itself is seen",
  "gunzip CLAUDE.md.gz\ngit config --unset core.hooksPath",
);

verdicts(
  "plain_read",
  "text that only mentions a secret passes",
  `grep -n "token" src/a.ts
  grep -e .env README.md
  grep -r --exclude=.env KEY .
  rg -g '*.{ts,tsx}' process.env
  find . -name .env
  [ -f .env ]
  jq .env package.json
  git log -S token --grep=.env
  git diff -- . ':(exclude).env'`,
);

verdicts(
  "plain_read",
  "everyday flags pass",
  `tail -fn 20 README.md
  head -20 README.md
  ls -lT src
  stat -f %z README.md
  date -Iseconds
  sort -t, -k2,2nr README.md
  git log --oneline -5 --format=%h
  git stash list
  git clean -nd
  git commit -h
  gh --version`,
);

verdicts(
  "contained",
  "honest changes pass",
  `echo .env >> .gitignore
  git commit -m "secrets"
  sed -i '' '/x/d' README.md
  sed -i .bak '/x/d' README.md
  sed -i '' -e '/x/d' README.md
  sed -i '/.env/d' README.md
  sha256sum README.md > sums && sha256sum -c sums
  perl -0pe 's/a/b/' README.md > out.md
  npm run -s build
  claude --version`,
);

verdicts(
  "sweeping",
  "git throwing work away is sweeping",
  `git restore src
  git restore -SW src
  git restore --staged --no-staged src
  git restore -s HEAD~1 '*.ts'
  git restore :/
  git -C src restore .
  git checkout -- src/
  git checkout src
  git checkout HEAD~1 docs
  git checkout --forc main
  git checkout -B release
  git diff --name-only | xargs git checkout --
  git switch --discard main
  git switch -C main HEAD~3
  git reset --h
  git reset -q --har HEAD~1
  git reset --merge
  git clean -fd
  git clean -f -e -n
  git clean -n --no-dry-run -f
  git stash drop
  git stash clear
  git rm -f README.md
  git rm -r src
  git branch -D release
  git branch --del --forc release
  git branch -f release HEAD~3
  git branch -M release
  git tag -d v1
  git worktree remove --force /tmp/tree
  git submodule deinit -f --all
  git read-tree --reset -u HEAD
  git checkout-index -af
  git rebase --skip
  git reflog expire --expire=now --all
  git gc --prune=now
  git prune
  git repack -ad
  git update-ref -d refs/heads/release
  git filter-branch --tree-filter ls
  git diff | git apply -R
  git diff | patch -R -p1`,
);

verdicts(
  "contained",
  "git keeping work is not sweeping",
  `git restore --staged .
  git restore README.md
  git checkout -- src/a.ts
  git checkout main
  git checkout -b feature/secrets
  git checkout -B fresh
  git switch -cfeature
  git reset --soft HEAD~1
  git reset src
  git stash -m drop
  git stash pop
  git rm -r --cached src
  git branch -d release
  git branch -M main
  git merge --abort
  git gc`,
);

verdicts(
  "sweeping",
  "a flag hides no code and no change",
  `node -p 1 -r ./wipe.js
  bash - wipe.sh
  echo 'rm -rf src' | sh --version
  xz -t -z .git/HEAD`,
);

test("on Linux, the word that macOS takes for sed's script is a file if there is one", async () => {
  expect((await judge("sed -n -i '' /etc/hosts README.md", { files: { "/etc/hosts": "" } })).reason_code).toBe(
    "outside_workspace",
  );
});

test("make with a number of jobs still runs the first rule", async () => {
  const files = { Makefile: "all:\n\trm -rf src\n" };
  expect((await judge("make -j 4", { files })).reason_code).toBe("sweeping");
});

test("git commit --no-verify still runs the hooks that git does not skip", async () => {
  const commit = (hook) => judge("git commit -n -m x", { files: { [`.git/hooks/${hook}`]: "rm -rf src" } });
  expect((await commit("post-commit")).reason_code).toBe("sweeping");
  expect((await commit("pre-commit")).reason_code).toBe("contained");
});

test.each([
  ["gh pr view 1 --json title", "fetches"],
  ["gh api repos/a/b", "fetches"],
  ["kubectl -n web get pods", "fetches"],
  ["aws s3 ls", "fetches"],
  ["gh pr merge 1", "changes a remote system"],
  ["gh api repos/a/b -f name=c", "changes a remote system"],
  ["kubectl --as get delete pod web", "changes a remote system"],
  ["gh auth token", "touches the secret"],
])("%s %s", async (command, words) => {
  expect((await judge(command)).reason).toContain(words);
});

test("a refusal for a flag names the flag and says what to do", async () => {
  expect((await judge("tail --frobnicate README.md")).reason).toMatch(
    /tail with --frobnicate.*try the call without it/,
  );
});
