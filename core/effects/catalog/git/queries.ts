// git's subcommands that only look.
import { isCredential } from "../../engine/path-classes.ts";
import { UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../../engine/pattern.ts";
import { type Process, pathIn, touch } from "../../engine/process.ts";
import { searchedPaths } from "../search.ts";
import { type Call, type Flags, named, type ProgramSpec, type Programs } from "../spec.ts";
import { gitCommand, readOperands } from "./command.ts";

export const DIFF_FLAGS: Flags = {
  switch: `-p|-u|--patch -s|--no-patch --raw --numstat --shortstat --summary --compact-summary --name-only
    --name-status --patch-with-stat --check --binary --full-index -z -R -a|--text -b|--ignore-space-change
    -w|--ignore-all-space --ignore-space-at-eol --ignore-cr-at-eol --ignore-blank-lines -W|--function-context
    --minimal --patience --histogram --exit-code --quiet --no-ext-diff --no-textconv --no-renames --no-prefix
    --pickaxe-all --pickaxe-regex --find-copies-harder -D|--irreversible-delete`,
  optional: `--stat --dirstat --color --color-words --color-moved --word-diff -U|--unified -M|--find-renames
    -C|--find-copies -B|--break-rewrites --abbrev --relative --submodule --ignore-submodules`,
  value: `--diff-filter --diff-algorithm --stat-width --stat-count --inter-hunk-context --src-prefix --dst-prefix
    --ws-error-highlight`,
  text: "-S -G -I|--ignore-matching-lines --word-diff-regex",
  reads: "-O",
  writes: "--output",
};

export const LOG_FLAGS: Flags = {
  switch: `-NUM --all --oneline --graph --reverse --merges --no-merges --first-parent --follow --full-history
    --full-diff --simplify-by-decoration --simplify-merges --topo-order --date-order --author-date-order --left-right
    --left-only --right-only --cherry --cherry-pick --cherry-mark --boundary --parents --children --source --not
    --abbrev-commit --relative-date --all-match --invert-grep -i|--regexp-ignore-case -E|--extended-regexp
    -F|--fixed-strings -P|--perl-regexp -g|--walk-reflogs --reflog --no-notes --show-signature --use-mailmap -m -c --cc
    -r -t --root --merge --count --objects`,
  optional: "--pretty --format --decorate --branches --tags --remotes --no-walk --ancestry-path --notes",
  value: `-n|--max-count --skip --since|--after --until|--before --min-parents --max-parents --date --encoding --diff-merges -L`,
  text: "--author --committer --grep --exclude --decorate-refs --decorate-refs-exclude",
};

/** The parser for revisions and diffs takes no abbreviations. */
export const history = (...flags: Flags[]): ProgramSpec =>
  gitCommand({ syntax: undefined, operands: "traced", flags: [DIFF_FLAGS, ...flags], trace: readOperands });

/** What is known of the output of `git diff`. It lets `patch` tell where its input came from. */
export const GIT_DIFF_OUTPUT = `diff --git ${UNKNOWN_TEXT}`;

function traceDiff(call: Call, process: Process): string {
  readOperands(call, process);
  // Two paths outside a repository are compared as `diff -r` would, even without --no-index.
  if (call.operands.length === 2)
    for (const path of call.operands.filter((operand) => !operand.includes(":")))
      touch(process, "read", path, { recursive: true, selective: !call.has("--no-index") });
  return call.has("--name-only") ? `**/${UNKNOWN_SEGMENT}\n` : GIT_DIFF_OUTPUT;
}

const grep = gitCommand({
  operands: "traced",
  flags: {
    switch: `-NUM --cached --no-index --untracked --exclude-standard --recurse-submodules -v|--invert-match
      -i|--ignore-case -w|--word-regexp -a|--text -I -r|--recursive -E|--extended-regexp -G|--basic-regexp
      -F|--fixed-strings -P|--perl-regexp -n|--line-number --column -h -H --full-name
      -l|--files-with-matches|--name-only -L|--files-without-match -z|--null -o|--only-matching -c|--count --break
      --heading -p|--show-function -W|--function-context --and --or --not -q|--quiet --all-match`,
    optional: "--color",
    value: "--max-depth -C|--context -B|--before-context -A|--after-context --threads -m|--max-count",
    text: "-e",
    reads: "-f",
  },
  trace(call, process) {
    const operands = searchedPaths(call, process);
    readOperands({ operands }, process);
    // It then searches files that git does not track, such as .env.
    if (call.has("--no-index --untracked"))
      for (const path of operands.length > 0 ? operands : ["."])
        touch(process, "read", path, {
          recursive: true,
          selective: call.has("-l -L -c -q") || !call.has("--no-index --no-exclude-standard"),
        });
  },
});

export const REF_FILTERS: Flags = {
  switch: "-i|--ignore-case --omit-empty",
  optional: "--color",
  maybe: "--contains --no-contains --merged --no-merged --points-at",
  value: "--sort --format",
};

const listsNames = (flags: Flags, prints?: string): ProgramSpec => gitCommand({ operands: "names", flags, prints });
const readsRefs = (flags: Flags | Flags[], prints?: string): ProgramSpec =>
  gitCommand({ operands: "text", flags, prints });

export const QUERIES: Programs = {
  ...named("log show rev-list", history(LOG_FLAGS)),
  "diff-tree": history(LOG_FLAGS, { switch: "--no-commit-id" }),
  diff: gitCommand({
    syntax: undefined,
    operands: "traced",
    flags: [DIFF_FLAGS, { switch: "--cached|--staged --no-index --merge-base --cc --base --ours --theirs" }],
    trace: traceDiff,
  }),
  grep,
  shortlog: gitCommand({
    syntax: undefined,
    operands: "traced",
    flags: {
      switch: "-NUM -n|--numbered -s|--summary -e|--email -c|--committer --all --merges --no-merges --first-parent",
      optional: "-w --format",
      value: "--group --since|--after --until|--before --max-count",
      text: "--author --grep",
    },
    trace: readOperands,
  }),
  blame: gitCommand({
    syntax: undefined,
    operands: "traced",
    flags: {
      switch: `-b -c -l -s -t -w --root -f|--show-name -n|--show-number -e|--show-email -p|--porcelain --line-porcelain
        --incremental --first-parent --color-lines --color-by-age`,
      optional: "-C -M --abbrev",
      value: "--date --since --ignore-rev",
      text: "-L",
      reads: "--contents --ignore-revs-file -S",
    },
    trace: readOperands,
  }),
  "cat-file": gitCommand({
    operands: "traced",
    flags: { switch: "-e -p -s -t --batch-all-objects --buffer --unordered", optional: "--batch --batch-check" },
    trace(call, process) {
      // With --batch, standard input names the objects to print.
      const listed = call.has("--batch") ? process.stdin.split("\n").filter(Boolean) : [];
      readOperands({ operands: [...call.operands, ...listed] }, process);
    },
  }),
  status: listsNames({
    switch: "-v|--verbose -s|--short -b|--branch --show-stash --ahead-behind --long -z|--null --renames",
    optional: "--porcelain -u|--untracked-files --ignored --ignore-submodules --column -M|--find-renames",
  }),
  "ls-files": gitCommand({
    operands: "names",
    flags: {
      switch: `-z -t -v -f -c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored -s|--stage -k|--killed
        -u|--unmerged --directory --empty-directory --eol --exclude-standard --full-name --recurse-submodules
        --error-unmatch --deduplicate`,
      optional: "--abbrev",
      value: "--format --with-tree",
      text: "-x|--exclude",
      reads: "-X|--exclude-from",
    },
    trace({ has, operands }, process) {
      // Ignored files are spelled out if they are secrets, for a command that is given the names.
      const listsIgnored = has("-o") && (has("-i") || !has("--exclude-standard"));
      const folders = listsIgnored ? (operands.length > 0 ? operands : ["."]) : [];
      const secrets = folders.flatMap((folder) =>
        process.trace.findFiles(isCredential, pathIn(process, folder), { recursive: true }),
      );
      return `${[`**/${UNKNOWN_SEGMENT}`, ...secrets].join("\n")}\n`;
    },
  }),
  "ls-tree": listsNames({
    switch: "-d -r -t -z -l|--long --name-only --name-status --object-only --full-name --full-tree",
    optional: "--abbrev",
    value: "--format",
  }),
  "check-ignore": listsNames({ switch: "-q|--quiet -v|--verbose --stdin -z -n|--non-matching --no-index" }),
  "rev-parse": gitCommand({
    syntax: undefined,
    operands: "text",
    flags: {
      switch: `--verify -q|--quiet --revs-only --no-revs --no-flags --sq --symbolic --symbolic-full-name --all --show-toplevel --show-prefix --show-cdup
        --git-dir --git-common-dir --absolute-git-dir --is-inside-work-tree --is-inside-git-dir --is-bare-repository
        --is-shallow-repository --show-superproject-working-tree`,
      optional: "--short --abbrev-ref --branches --tags --remotes --path-format",
      text: "--git-path",
    },
    trace({ has, values }, { trace }) {
      const { workspace } = trace.paths;
      if (has("--show-toplevel")) return `${workspace}\n`;
      return has("--git-dir --git-common-dir --absolute-git-dir --git-path")
        ? `${[`${workspace}/.git`, ...values("--git-path")].join("/")}\n`
        : UNKNOWN_SEGMENT;
    },
  }),
  describe: readsRefs(
    {
      switch: "--contains --all --tags --long --first-parent --exact-match --always",
      optional: "--abbrev --dirty --broken",
      value: "--candidates",
      text: "--match --exclude",
    },
    UNKNOWN_SEGMENT,
  ),
  "merge-base": readsRefs({ switch: "-a|--all --octopus --independent --is-ancestor --fork-point" }, UNKNOWN_SEGMENT),
  "show-ref": readsRefs({
    switch: "--tags --heads --branches --verify --exists --head -d|--dereference -q|--quiet",
    optional: "-s|--hash --abbrev",
  }),
  "for-each-ref": readsRefs([REF_FILTERS, { value: "--count" }]),
  "name-rev": readsRefs({ switch: "--name-only --tags --all --always --undefined", text: "--refs --exclude" }),
  "count-objects": readsRefs({ switch: "-v|--verbose -H|--human-readable" }),
  version: readsRefs({ switch: "--build-options" }),
  help: readsRefs({ switch: "-a|--all -g|--guides" }),
};
