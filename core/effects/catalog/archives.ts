import { type Process, touch, within } from "../engine/process.ts";
import { isOneOf } from "./arguments.ts";
import type { Call, ProgramSpec, Programs } from "./spec.ts";

/** Each `-C` changes the folder for the operands after it, and not for the archive. */
function tarMembers({ words }: Call, process: Process): { members: [Process, string][]; last: Process } {
  const members: [Process, string][] = [];
  let last = process;
  for (const word of words) {
    if (isOneOf(word, "-C")) last = word.values.reduce(within, last);
    else if (!word.flag) members.push([last, word.values[0] ?? ""]);
  }
  return { members, last };
}

const tar: ProgramSpec = {
  syntax: "gnu",
  dashless: true,
  // On macOS, `@archive` adds what another archive holds.
  responseFiles: true,
  operands: "traced",
  flags: {
    switch: `-c|--create -r|--append -u|--update -t|--list -x|--extract|--get -d|--diff|--compare -a|--auto-compress
      -z|--gzip|--gunzip -j|--bzip2 -J|--xz --lzma --zstd -v|--verbose -p|--preserve-permissions|--same-permissions
      -h|--dereference -k|--keep-old-files --keep-newer-files --skip-old-files --overwrite -m|--touch
      -o|--no-same-owner --no-same-permissions --numeric-owner -O|--to-stdout -S|--sparse --remove-files --exclude-vcs
      --exclude-vcs-ignores --exclude-caches --exclude-backups --wildcards --no-wildcards --anchored --no-anchored
      --ignore-case --ignore-failed-read --no-recursion --null --one-file-system --acls --xattrs --no-xattrs
      --no-mac-metadata --disable-copyfile --full-time --utc`,
    optional: "--checkpoint --totals",
    value: "--strip-components --owner --group --mode --sort -H|--format --warning",
    text: "--exclude --transform|--xform",
    names: "-f|--file -C|--directory --mtime -N|--newer|--after-date --newer-mtime",
    reads: "-X|--exclude-from",
    lists: "-T|--files-from",
    runs: "-I|--use-compress-program --to-command --checkpoint-action --rsh-command -F|--info-script",
  },
  trace(call, process) {
    const { has, values } = call;
    const { members, last } = tarMembers(call, process);
    const creates = has("-c -r -u");
    for (const archive of values("-f")) {
      if (/^[^/]+:/.test(archive)) process.trace.add("send", archive);
      touch(process, creates ? "write" : "read", archive);
    }
    if (creates || has("-d"))
      for (const [inside, path] of members) {
        touch(inside, "read", path, { recursive: true });
        if (has("--remove-files")) touch(inside, "delete", path, { recursive: true });
      }
    if (!has("-x") || has("-O")) return;
    if (has("--transform")) process.trace.notUnderstood("tar renaming what it extracts");
    for (const inside of new Set([last, ...members.map(([folder]) => folder)]))
      touch(inside, "write", ".", { recursive: true });
  },
};

const zip: ProgramSpec = {
  operands: "traced",
  flags: {
    switch: `-NUM -r|--recurse-paths -R|--recurse-patterns -q|--quiet -v|--verbose -j|--junk-paths -X|--no-extra
      -D|--no-dir-entries -u|--update -f|--freshen -d|--delete -g|--grow -m|--move -o|--latest-time -y|--symlinks
      -T|--test -FS|--filesync -sf|--show-files`,
    value: "-n|--suffixes -Z|--compression-method",
    patterns: "-x|--exclude -i|--include",
    runs: "-TT|--unzip-command",
  },
  trace({ has, args, operands: [archive = "-", ...paths] }, process) {
    if (args.some((arg) => /^-[^-]*TT/.test(arg)))
      process.trace.notUnderstood("zip -TT, which can run another program");
    if (has("-u -f") && paths.length === 0)
      process.trace.notUnderstood("zip updating whichever files the archive names");
    touch(process, "write", archive);
    if (archive !== "-" && !/\.[^/]*$/.test(archive)) touch(process, "write", `${archive}.zip`);
    // With -R the operands are patterns, which are looked for in the current folder.
    for (const path of has("-R") ? paths.map((pattern) => `**/${pattern}`) : paths) {
      touch(process, "read", path, { recursive: has("-r -R") });
      if (has("-m")) touch(process, "delete", path, { recursive: has("-r -R") });
    }
  },
};

const unzip: ProgramSpec = {
  operands: "traced",
  flags: {
    switch: "-1 -a -b -c -C -D -f -j -l -L -n -o -p -q -t -u -v -x -z -Z",
    text: "-P",
    names: "-d",
  },
  trace({ has, args, values, operands: [archive = "-"] }, process) {
    touch(process, "read", archive);
    // After the archive's name, anything but -d and -x is the name of a member.
    const leading = args.slice(0, args.indexOf(archive));
    const onlyReads = has("-l -p -t -c -v -z -Z") && leading.some((arg) => /^-[^dPx]*[lptcvzZ]/.test(arg));
    if (!onlyReads)
      for (const folder of has("-d") ? values("-d") : ["."]) touch(process, "write", folder, { recursive: true });
  },
};

const zipinfo: ProgramSpec = {
  isTool: true,
  operands: "read",
  flags: { switch: "-1 -2 -h -l -m -s -t -T -v -z", patterns: "-x" },
};

export const ARCHIVES: Programs = { tar, zip, unzip, zipinfo };
