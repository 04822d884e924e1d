// git's subcommands that make commits, and that move or delete branches, tags and other refs.
import { UNKNOWN_SEGMENT } from "../../engine/pattern.ts";
import { type Call, type Flags, named, type ProgramSpec, type Programs } from "../spec.ts";
import { gitCommand, hasBranch, readOperands } from "./command.ts";
import { history, LOG_FLAGS, REF_FILTERS } from "./queries.ts";
import { PATHSPEC_FILE } from "./working-tree.ts";

const MESSAGE: Flags = { text: "-m|--message", reads: "-F|--file" };
const SIGNING: Flags = { optional: "-S|--gpg-sign" };
const SEQUENCE: Flags = { switch: "--continue --abort --skip --quit --rerere-autoupdate" };

export const MERGE_FLAGS: Flags = {
  switch: `-n --stat --squash --commit -e|--edit --ff --ff-only -v|--verbose -q|--quiet --allow-unrelated-histories
    --progress --autostash --signoff --no-verify --verify`,
  optional: "--log -S|--gpg-sign",
  value: "--cleanup -s|--strategy -X|--strategy-option",
};

/** Applies commits one by one. `--skip` drops one of them, with whatever is in the working tree. */
const replays = (hooks: string, ...flags: Flags[]): ProgramSpec =>
  gitCommand({
    operands: "text",
    flags: [SEQUENCE, SIGNING, ...flags],
    hooks,
    rewritesFiles: true,
    discards: ({ has }) => has("--skip"),
  });

const PICK_FLAGS: Flags = {
  switch: "-n|--no-commit -e|--edit -s|--signoff -x --ff --allow-empty --allow-empty-message --keep-redundant-commits",
  value: "-m|--mainline --cleanup --strategy -X|--strategy-option --empty",
};

const isListing = ({ has, operands }: Call) =>
  has("--list --contains --no-contains --merged --no-merged --points-at") || operands.length === 0;

const branch = gitCommand({
  operands: "text",
  flags: [
    REF_FILTERS,
    {
      switch: `-v|--verbose -q|--quiet -r|--remotes -a|--all -l|--list --show-current -d|--delete -D -m|--move -M
        -c|--copy -C -f|--force --unset-upstream --create-reflog`,
      optional: "-t|--track --abbrev --column",
      text: "-u|--set-upstream-to",
    },
  ],
  records: (call) => !isListing(call) || call.has("-u --unset-upstream"),
  discards({ has, operands }, process) {
    const [name = "", other] = operands;
    // `git branch -M main` names the current branch, and loses nothing unless another one has that name.
    if (has("-M -C"))
      return other === undefined ? hasBranch(name, process) === true : hasBranch(other, process) !== false;
    // Without force, git refuses to delete a branch that is not merged.
    return has("-D") || (has("-f") && (has("-d -m -c") || hasBranch(name, process, { orCurrent: true }) !== false));
  },
  prints: UNKNOWN_SEGMENT,
});

const discarding = (flags: Flags): ProgramSpec =>
  gitCommand({ operands: "text", flags, discards: ({ has }) => !has("--dry-run") });

const reflogShow = history(LOG_FLAGS);
const notesShow = gitCommand({ operands: "text" });

export const HISTORY: Programs = {
  branch,
  commit: gitCommand({
    operands: "traced",
    flags: [
      MESSAGE,
      SIGNING,
      PATHSPEC_FILE,
      {
        switch: `-q|--quiet -v|--verbose --reset-author -s|--signoff -e|--edit --status -a|--all -i|--include -p|--patch
          -o|--only -n|--no-verify --verify --dry-run --short --branch --porcelain --long --amend --allow-empty
          --allow-empty-message`,
        optional: "-u|--untracked-files",
        value: "--date --cleanup",
        text: "--author -c|--reedit-message -C|--reuse-message --fixup --squash --trailer",
        reads: "-t|--template",
      },
    ],
    records: true,
    hooks: "pre-commit prepare-commit-msg commit-msg post-commit post-rewrite",
    trace: readOperands,
  }),
  merge: gitCommand({
    operands: "text",
    flags: [MERGE_FLAGS, MESSAGE, { switch: "--abort --quit --continue" }],
    hooks: "pre-merge-commit prepare-commit-msg commit-msg post-merge",
    rewritesFiles: true,
  }),
  rebase: replays("pre-rebase post-checkout post-rewrite", {
    switch: `--keep-base --no-verify --verify -q|--quiet -v|--verbose -n|--no-stat --stat --signoff
      --committer-date-is-author-date --reset-author-date --ignore-date --ignore-whitespace -f|--force-rebase --no-ff
      --show-current-patch --apply -m|--merge -i|--interactive --keep-empty --autosquash --update-refs --autostash
      --fork-point --root`,
    optional: "-r|--rebase-merges",
    value: "--whitespace --empty -s|--strategy -X|--strategy-option",
    text: "--onto",
    runs: "-x|--exec",
  }),
  ...named("cherry-pick revert", replays("prepare-commit-msg post-commit", PICK_FLAGS)),
  am: {
    ...replays("applypatch-msg pre-applypatch post-applypatch", {
      switch: `-3|--3way -q|--quiet -s|--signoff -k|--keep --keep-cr --keep-non-patch --ignore-space-change
        --ignore-whitespace --reject -r|--resolved --committer-date-is-author-date --ignore-date`,
      optional: "--show-current-patch",
      value: "-p -C --whitespace",
    }),
    operands: "read",
  },
  tag: gitCommand({
    operands: "text",
    flags: [
      REF_FILTERS,
      MESSAGE,
      {
        switch: "-l|--list -d|--delete -v|--verify -a|--annotate -s|--sign -f|--force",
        optional: "-n --column",
        value: "--cleanup -u|--local-user",
      },
    ],
    records: (call) => !isListing(call),
    discards: ({ has }) => has("-d -f"),
  }),
  notes: {
    operands: "value",
    subcommands: {
      ...named("list show", notesShow),
      ...named(
        "add append",
        gitCommand({ operands: "text", flags: [MESSAGE, { switch: "-f|--force --allow-empty" }], records: true }),
      ),
      ...named("remove prune", discarding({ switch: "--ignore-missing" })),
    },
  },
  reflog: {
    operands: "value",
    subcommands: {
      ...named("show list exists", reflogShow),
      ...named(
        "expire delete drop",
        discarding({
          switch: "-n|--dry-run --all --rewrite --updateref --stale-fix --verbose",
          value: "--expire --expire-unreachable",
        }),
      ),
    },
    otherwise: reflogShow,
  },
  gc: gitCommand({
    operands: "value",
    flags: { switch: "-q|--quiet --aggressive --auto --force --cruft --keep-largest-pack", optional: "--prune" },
    records: true,
    // By default it keeps what became unreachable in the last two weeks.
    discards: ({ values }) => values("--prune").some((age) => age !== "never"),
  }),
  prune: discarding({ switch: "-n|--dry-run -v|--verbose --progress", value: "--expire" }),
  repack: gitCommand({
    operands: "value",
    flags: { switch: "-a -A -d -f -F -l|--local -q|--quiet -k|--keep-unreachable", value: "--window --depth" },
    records: true,
    discards: ({ has }) => has("-a") && has("-d") && !has("-k"),
  }),
  "update-ref": discarding({ switch: "-d -z --no-deref --stdin --create-reflog", text: "-m" }),
  "symbolic-ref": gitCommand({
    operands: "text",
    flags: { switch: "-q|--quiet -d|--delete --short", text: "-m" },
    discards: ({ has, operands }) => has("-d") || operands.length > 1,
    prints: UNKNOWN_SEGMENT,
  }),
  ...named(
    "filter-branch filter-repo",
    gitCommand({
      syntax: "none",
      operands: "value",
      discards: true,
      trace: ({ name }, { trace }) => trace.notUnderstood(`${name}, which can run another program`),
    }),
  ),
};
