// Programs that replace a file by a compressed or converted one.
import { touch } from "../engine/process.ts";
import { type Flags, named, type ProgramSpec, type Programs } from "./spec.ts";

const SHARED: Flags = {
  switch: `-NUM -c|--stdout|--to-stdout -d|--decompress|--uncompress -f|--force -k|--keep -q|--quiet -t|--test
    -v|--verbose --fast --best`,
};

const GZIP: Flags = { switch: "-l|--list -n|--no-name -r|--recursive --rsyncable" };

/** A program that writes each operand under a new name: with `ending` added, or removed if it expands the file. */
function compressor(ending: string, flags: Flags, { expands = false } = {}): ProgramSpec {
  return {
    syntax: "gnu",
    operands: "write",
    // After -t or -l, a later -z or -d switches the changes back on.
    operandsWith: { "-c": "read", "-z -d": "write", "-t -l": "read" },
    recursive: "-r",
    flags: [SHARED, flags],
    trace({ has, operands }, process) {
      const expanded = (path: string) =>
        path.replace(/\.t(gz|bz2?|xz)$/, ".tar.gz").replace(/[._-](gz|z|bz2?|xz|lzma)$/i, "");
      if (!has("-c") && (has("-z -d") || !has("-t -l")))
        for (const path of operands.filter((operand) => operand !== "-"))
          touch(process, "write", expands || has("-d") ? expanded(path) : `${path}${ending}`);
    },
  };
}

export const COMPRESSORS: Programs = {
  gzip: compressor(".gz", GZIP),
  gunzip: compressor(".gz", GZIP, { expands: true }),
  zcat: { syntax: "gnu", operands: "read", recursive: "-r", flags: [SHARED, GZIP] },
  bzip2: compressor(".bz2", { switch: "-z|--compress -s|--small" }),
  xz: compressor(".xz", {
    switch: "-z|--compress -l|--list -e|--extreme",
    value: "-T|--threads -C|--check -M|--memlimit",
    // Both take a value only after `=`, and read standard input without one.
    lists: "--files --files0",
  }),
  ...named("dos2unix unix2dos", {
    syntax: "words",
    operands: "write",
    flags: {
      switch: `-ascii -iso -b|--keep-bom -f|--force -i|--info -k|--keepdate -l|--newline -m|--add-bom -n|--newfile
        -o|--oldfile -q|--quiet -r|--remove-bom -s|--safe -u|--keep-utf16 -v|--verbose`,
      value: "-c|--convmode",
    },
  }),
};
