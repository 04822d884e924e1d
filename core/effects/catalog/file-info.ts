// Utilities that list, measure, compare and checksum files.
import { isGlob, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Process, pathIn, touch } from "../engine/process.ts";
import { textOfList } from "./screen.ts";
import { type Call, type Flags, named, type ProgramSpec, type Programs } from "./spec.ts";

const CHECKSUM_FLAGS: Flags = {
  switch: "-b|--binary -c|--check --tag -t|--text -z|--zero --ignore-missing --quiet --status --strict -w|--warn",
};

/** With `--check`, each line of the operands names a further file to read. */
function readCheckedFiles({ has, operands }: Call, process: Process): void {
  if (!has("--check")) return;
  for (const list of operands.length > 0 ? operands : ["-"]) {
    for (const line of textOfList(process, list).split(/\r?\n/).filter(Boolean)) {
      const [, tagged, plain] = /^\s*(?:[\w-]+ ?\((.*)\) ?= ?\S+|[^\s\\]+\s[ *^]?(.*))$/.exec(line) ?? [];
      touch(process, "read", tagged ?? plain ?? line.replace(/^\\.*/, UNKNOWN_TEXT));
    }
  }
}

const checksum = (more: Flags = {}): ProgramSpec => ({
  syntax: "gnu",
  operands: "read",
  selective: true,
  flags: [CHECKSUM_FLAGS, more],
  prints: UNKNOWN_SEGMENT,
  trace: readCheckedFiles,
});

const ls: ProgramSpec = {
  syntax: "gnu",
  operands: "names",
  defaultsToHere: true,
  flags: {
    switch: `-1 -@ -a|--all -A|--almost-all --author -b|--escape -B|--ignore-backups -c -C -d|--directory -D|--dired -e
      -f -F --file-type --full-time -g --group-directories-first -G|--no-group -h|--human-readable --si
      -H|--dereference-command-line -i|--inode -k|--kibibytes -l -L|--dereference -m -n|--numeric-uid-gid -N|--literal
      -o -O -p -P -q|--hide-control-chars --show-control-chars -Q|--quote-name -r|--reverse -R|--recursive -s|--size -S
      -t -u -U -v -x -X -Z|--context --zero`,
    optional: "--color --classify --hyperlink",
    value: "--block-size --format --indicator-style --quoting-style --sort --time --time-style -T|--tabsize -w|--width",
    text: "--hide -I|--ignore",
  },
  elsewhere: { switch: "-I -T -w" },
  trace: ({ has, operands }) =>
    has("-l") ? UNKNOWN_TEXT : `${operands.map((path) => (isGlob(path) ? path : "*")).join("\n") || "*"}\n`,
};

const diff: ProgramSpec = {
  syntax: "gnu",
  operands: "read",
  // Even without -r, it prints the files that lie directly in a folder.
  recursive: true,
  operandsWith: { "-q": "traced" },
  flags: {
    switch: `-NUM --normal -q|--brief -s|--report-identical-files -c -u -e|--ed -n|--rcs -y|--side-by-side
      --left-column --suppress-common-lines -p|--show-c-function -t|--expand-tabs -T|--initial-tab
      --suppress-blank-empty -r|--recursive --no-dereference -N|--new-file --unidirectional-new-file
      --ignore-file-name-case --no-ignore-file-name-case -i|--ignore-case -E|--ignore-tab-expansion
      -Z|--ignore-trailing-space -b|--ignore-space-change -w|--ignore-all-space -B|--ignore-blank-lines -a|--text
      --strip-trailing-cr -d|--minimal --speed-large-files`,
    optional: "--context --unified --color",
    value: "-C -U -W|--width --tabsize -D|--ifdef --horizon-lines --palette",
    text: `-F|--show-function-line -L|--label -x|--exclude -I|--ignore-matching-lines --line-format --old-line-format
      --new-line-format --unchanged-line-format --old-group-format --new-group-format --changed-group-format
      --unchanged-group-format`,
    reads: "-X|--exclude-from --from-file --to-file",
  },
  trace({ has, values, operands }, process) {
    // With -q it says only which files differ.
    for (const path of [...(has("-q") ? operands : []), ...values("--from-file --to-file")])
      touch(process, "read", path, { recursive: true, selective: has("-q") });
  },
};

const printsPath: ProgramSpec["trace"] = ({ operands: [path = "."] }, process) => `${pathIn(process, path)}\n`;

export const FILE_INFO: Programs = {
  ls,
  diff,
  ...named("md5sum sha1sum sha256sum sha512sum", checksum()),
  cksum: checksum({ switch: "--untagged", value: "-a|--algorithm -l|--length" }),
  shasum: checksum({ switch: "-U|--UNIVERSAL -q -s", value: "-a|--algorithm" }),
  cmp: {
    syntax: "gnu",
    operands: "read",
    flags: { switch: "-b|--print-bytes -l|--verbose -s|--quiet|--silent", value: "-i|--ignore-initial -n|--bytes" },
  },
  wc: {
    syntax: "gnu",
    operands: "read",
    selective: true,
    flags: {
      switch: "-c|--bytes -m|--chars -l|--lines -L|--max-line-length -w|--words",
      value: "--total",
      lists: "--files0-from",
    },
    prints: UNKNOWN_SEGMENT,
  },
  stat: {
    syntax: "gnu",
    operands: "names",
    flags: {
      switch: "-L|--dereference -f|--file-system -t|--terse -F -l -n -q -r -s -x",
      value: "--cached -c|--format --printf",
    },
    elsewhere: { value: "-f -t" },
    // A size, a time in seconds or a mode is a number. Any other format may print a path.
    trace: ({ args }) =>
      args.some((arg) => /^(-[cf]|--format=|--printf=)?%[abmsuzXYZ]$/.test(arg)) &&
      args.filter((arg) => arg.includes("%")).length === 1
        ? `${UNKNOWN_SEGMENT}\n`
        : undefined,
  },
  file: {
    syntax: "gnu",
    // It opens each file, but prints only what kind of file that is.
    operands: "names",
    flags: {
      switch: `-z|--uncompress -Z|--uncompress-noreport -b|--brief -i|-I|--mime --mime-type --mime-encoding --extension
        -k|--keep-going -L|--dereference -h|--no-dereference -n|--no-buffer -N|--no-pad -0|--print0 -r|--raw
        -s|--special-files -E`,
      value: "-e|--exclude -F|--separator -P|--parameter",
      lists: "-f|--files-from -m|--magic-file",
    },
  },
  du: {
    syntax: "gnu",
    operands: "names",
    defaultsToHere: true,
    flags: {
      switch: `-0|--null -a|--all -A|--apparent-size -b|--bytes -c|--total -D|-H|--dereference-args -g
        -h|--human-readable --inodes -k -L|--dereference -l|--count-links -m -P|--no-dereference -S|--separate-dirs
        --si -s|--summarize -x|--one-file-system`,
      optional: "--time",
      value: "-B|--block-size -d|--max-depth -t|--threshold --time-style",
      text: "--exclude -I",
      reads: "-X|--exclude-from",
      lists: "--files0-from",
    },
  },
  df: {
    syntax: "gnu",
    operands: "names",
    defaultsToHere: true,
    flags: {
      switch: `-a|--all -g -h|--human-readable -H|--si -i|--inodes -k -l|--local -m --no-sync -P|--portability --sync
        --total -T|--print-type`,
      optional: "--output",
      value: "-B|--block-size -t|--type -x|--exclude-type",
    },
    elsewhere: { switch: "-t", value: "-T" },
  },
  tree: {
    operands: "names",
    defaultsToHere: true,
    flags: {
      switch: `-a -A -c -C -d -D -f -F -g -h -i -J -l -n -N -p -q -Q -r -s -S -t -u -U -v -x -X --gitignore
        --ignore-case --matchdirs --prune --noreport --si --du --inodes --device --dirsfirst --filesfirst`,
      value: "-L --filelimit --charset --timefmt --sort",
      text: "-I -P",
      writes: "-o",
    },
    // Unlike getopt, tree takes a value from the next word even in the middle of a bundle.
    trace({ args }, { trace }) {
      if (args.some((arg) => /^-[a-z]*[IPLo][a-z]/i.test(arg) && /^-[^-]*o/.test(arg)))
        trace.notUnderstood("tree with -o inside a bundle of flags; give -o on its own");
    },
  },
  realpath: {
    syntax: "gnu",
    operands: "text",
    flags: {
      switch: `-e|--canonicalize-existing -m|--canonicalize-missing -L|--logical -P|--physical -q|--quiet
        -s|--strip|--no-symlinks -z|--zero`,
      text: "--relative-to --relative-base",
    },
    trace: printsPath,
  },
  readlink: {
    syntax: "gnu",
    operands: "text",
    flags: {
      switch: `-f|--canonicalize -e|--canonicalize-existing -m|--canonicalize-missing -n|--no-newline -q|--quiet
        -s|--silent -v|--verbose -z|--zero`,
    },
    trace: printsPath,
  },
};
