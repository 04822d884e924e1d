// Utilities that read text or bytes from the files that they are given, and print the result.
import { decoded, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { pathIn, touch } from "../engine/process.ts";
import type { ProgramSpec, Programs } from "./spec.ts";

const cat: ProgramSpec = {
  syntax: "gnu",
  operands: "read",
  flags: {
    switch: `-A|--show-all -b|--number-nonblank -e -E|--show-ends -n|--number -s|--squeeze-blank -t -T|--show-tabs -u
      -v|--show-nonprinting`,
  },
  trace({ operands }, process) {
    const contentOf = (path: string) =>
      path === "-" ? process.stdin : (process.trace.disk.writtenAt(pathIn(process, path)) ?? UNKNOWN_TEXT);
    return (operands.length === 0 ? ["-"] : operands).map(contentOf).join("");
  },
};

const split: ProgramSpec = {
  syntax: "gnu",
  operands: "read",
  lastOperand: "write",
  flags: {
    switch: "-NUM -d -x -e|--elide-empty-files -u|--unbuffered --verbose",
    optional: "--numeric-suffixes --hex-suffixes",
    value: `-a|--suffix-length --additional-suffix -b|--bytes -C|--line-bytes -l|--lines -n|--number -t|--separator
      -p`,
    runs: "--filter",
  },
  trace(call, process) {
    const [, prefix = "x"] = call.operands;
    const counter = call.has("-d -x --numeric-suffixes --hex-suffixes") ? `0${UNKNOWN_SEGMENT}` : `a${UNKNOWN_SEGMENT}`;
    touch(process, "write", `${prefix}${counter}${call.values("--additional-suffix").at(-1) ?? ""}`);
  },
};

export const FILTERS: Programs = {
  cat,
  split,
  head: {
    syntax: "gnu",
    operands: "read",
    flags: { switch: "-NUM -q|--quiet|--silent -v|--verbose -z|--zero-terminated", value: "-c|--bytes -n|--lines" },
  },
  tail: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: "-NUM -f -F -r -q|--quiet|--silent --retry -v|--verbose -z|--zero-terminated",
      optional: "--follow",
      value: "-c|--bytes -n|--lines --max-unchanged-stats --pid -s|--sleep-interval",
    },
  },
  tac: { syntax: "gnu", operands: "read", flags: { switch: "-b|--before -r|--regex", value: "-s|--separator" } },
  nl: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: "-p|--no-renumber",
      value: `-b|--body-numbering -d|--section-delimiter -f|--footer-numbering -h|--header-numbering
        -i|--line-increment -l|--join-blank-lines -n|--number-format -s|--number-separator -v|--starting-line-number
        -w|--number-width`,
    },
  },
  rev: { operands: "read" },
  fold: { syntax: "gnu", operands: "read", flags: { switch: "-NUM -b|--bytes -s|--spaces", value: "-w|--width" } },
  fmt: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: "-NUM -c|--crown-margin -s|--split-only -t|--tagged-paragraph -u|--uniform-spacing",
      value: "-p|--prefix -w|--width -g|--goal",
    },
    elsewhere: { switch: "-p", value: "-t" },
  },
  expand: { syntax: "gnu", operands: "read", flags: { switch: "-NUM -i|--initial", value: "-t|--tabs" } },
  column: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: `-t|--table -d|--table-noheadings -e|--table-header-repeat -L|--keep-empty-lines -J|--json
        -x|--fillrows`,
      value: `-n|--table-name -O|--table-order -N|--table-columns -l|--table-columns-limit -E|--table-noextreme
        -H|--table-hide -R|--table-right -T|--table-truncate -W|--table-wrap -c|--output-width -o|--output-separator
        -s|--separator`,
    },
    elsewhere: { switch: "-n" },
  },
  paste: {
    syntax: "gnu",
    operands: "read",
    flags: { switch: "-s|--serial -z|--zero-terminated", value: "-d|--delimiters" },
  },
  join: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: "-i|--ignore-case --check-order --nocheck-order --header -z|--zero-terminated",
      value: "-a -e -j -o -t -v -1 -2",
    },
  },
  comm: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: "-1 -2 -3 -i --check-order --nocheck-order --total -z|--zero-terminated",
      value: "--output-delimiter",
    },
  },
  cut: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: "-n -w --complement -s|--only-delimited -z|--zero-terminated",
      value: "-b|--bytes -c|--characters -d|--delimiter -f|--fields --output-delimiter",
    },
  },
  sort: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: `-b|--ignore-leading-blanks -d|--dictionary-order -f|--ignore-case -g|--general-numeric-sort
        -i|--ignore-nonprinting -M|--month-sort -h|--human-numeric-sort -n|--numeric-sort -R|--random-sort -r|--reverse
        -V|--version-sort -c -C --debug -m|--merge -s|--stable -u|--unique -z|--zero-terminated`,
      optional: "--check",
      value: "--sort --batch-size -k|--key -S|--buffer-size -t|--field-separator --parallel",
      reads: "--random-source",
      writes: "-o|--output -T|--temporary-directory",
      lists: "--files0-from",
      runs: "--compress-program",
    },
  },
  uniq: {
    syntax: "gnu",
    operands: "read",
    lastOperand: "write",
    flags: {
      switch: "-c|--count -d|--repeated -D -i|--ignore-case -u|--unique -z|--zero-terminated",
      optional: "--all-repeated --group",
      value: "-f|--skip-fields -s|--skip-chars -w|--check-chars",
    },
  },
  shuf: {
    syntax: "gnu",
    operands: "read",
    operandsWith: { "-e": "value" },
    flags: {
      switch: "-e|--echo -r|--repeat -z|--zero-terminated",
      value: "-i|--input-range -n|--head-count",
      reads: "--random-source",
      writes: "-o|--output",
    },
  },
  od: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: "-a -b -c -d -f -h -i -l -o -s -x -v|--output-duplicates --traditional",
      optional: "-w|--width --strings",
      value: "-A|--address-radix --endian -j|--skip-bytes -N|--read-bytes -S -t|--format",
    },
  },
  hexdump: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: `-b|--one-byte-octal -c|--one-byte-char -C|--canonical -d|--two-bytes-decimal -o|--two-bytes-octal
        -x|--two-bytes-hex -v|--no-squeezing`,
      optional: "-L|--color",
      value: "-e|--format -n|--length -s|--skip",
      reads: "-f|--format-file",
    },
  },
  xxd: {
    syntax: "words",
    operands: "read",
    lastOperand: "write",
    flags: {
      switch: "-a -b|-bits -C|-capitalize -d -e -E -i|-include -p|-ps|-plain -r|-revert -u",
      value: "-c*|-cols -g*|-groupsize -l*|-len -n|-name -o*|-offset -s*|-seek -R",
    },
    trace: ({ has, operands }, { stdin, trace }) =>
      trace.paths.confined && has("-r") && operands.length === 0 ? decoded(stdin, "hex") : undefined,
  },
  strings: {
    syntax: "gnu",
    responseFiles: true,
    operands: "read",
    flags: {
      switch: "-NUM -a|--all -d|--data -f|--print-file-name -w|--include-all-whitespace -o",
      value: "-n|--bytes -t|--radix -e|--encoding -U|--unicode -s|--output-separator",
    },
  },
  base64: {
    syntax: "gnu",
    operands: "read",
    flags: { switch: "-d|-D|--decode -i|--ignore-garbage", value: "-w|--wrap -b|--break", writes: "-o|--output" },
    elsewhere: { reads: "-i" },
    // Encoding is the commonest way to hide a command.
    trace: ({ has, operands }, { stdin, trace }) =>
      trace.paths.confined && has("-d") && operands.length === 0 ? decoded(stdin, "base64") : undefined,
  },
  iconv: {
    syntax: "gnu",
    operands: "read",
    flags: {
      switch: "-l|--list -c -s|--silent --verbose",
      // A name with a slash is a file that describes the encoding.
      reads: "-f|--from-code -t|--to-code",
      writes: "-o|--output",
    },
  },
  less: {
    operands: "read",
    flags: { switch: "-e -E -f -F -i -I -m -M -n -N -q -r -R -s -S -X", value: "-x", text: "-p" },
  },
  more: { operands: "read", flags: { switch: "-NUM -c -d -e -f -l -p -s -u", value: "-n" } },
};
