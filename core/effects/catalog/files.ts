// Utilities that make, copy, move, change and delete files.

import { type Details, HARMLESS_IF_CONFINED } from "../effect.ts";
import { isSkillFile } from "../engine/path-classes.ts";
import { baseName, isExact, isGlob, joined, UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { isInSkill, type Process, pathIn, touch } from "../engine/process.ts";
import { FOLDER } from "../engine/virtual-fs.ts";
import type { Call, Flags, ProgramSpec, Programs } from "./spec.ts";

function isFolder(process: Process, path: string): boolean {
  const { disk } = process.trace;
  const whole = pathIn(process, path);
  const isNamed = isExact(whole) && !isGlob(whole);
  return (
    path.endsWith("/") || (isNamed && disk.look(whole, "place")?.kind === "folder") || disk.writtenAt(whole) === FOLDER
  );
}

/** Copies or moves. What is known of a file's content goes with it, in case the call goes on to run the copy. */
export function transfer(
  process: Process,
  source: string,
  destination: string,
  how: { moves: boolean; recursive: boolean },
): void {
  const { disk } = process.trace;
  const [from, to] = [pathIn(process, source), pathIn(process, destination)];
  const kindOf = (path: string) => (isExact(path) && !isGlob(path) ? disk.look(path, "place")?.kind : undefined);
  const isInto = isGlob(source) || isFolder(process, destination);
  const recursive = how.recursive || (how.moves && kindOf(from) === "folder");
  const content = disk.writtenAt(from);

  touch(process, "read", source, { recursive });
  // A move loses nothing, unless it carries the files off.
  if (how.moves && process.trace.isInWorkspace(to))
    touch(process, "write", source, { recursive, onlyMoves: !isInSkill(process) });
  else if (how.moves) touch(process, "delete", source, { recursive });
  const name = baseName(source).replace(/^\*$/, UNKNOWN_SEGMENT);
  const target = isInto ? joined(destination, name) : destination;
  touch(process, "write", target, { recursive, content });
  if (how.moves) process.trace.noteMove(from, pathIn(process, target));
}

/** Traces `cp`, `mv` or `git mv`: the last operand is the destination, unless -t gave one. */
export function transferOperands({ has, values, operands }: Call, process: Process, moves: boolean): void {
  const [folder] = values("--target-directory").slice(-1);
  const sources = folder === undefined ? operands.slice(0, -1) : operands;
  const destination = folder === undefined ? (operands.at(-1) ?? ".") : `${folder}/`;
  const how = { moves, recursive: has("--recursive --archive") };
  if (sources.length === 0) touch(process, "read", destination);
  for (const source of sources) {
    transfer(process, source, destination, how);
    if (has("-b --backup"))
      touch(
        process,
        "write",
        `${isFolder(process, destination) ? joined(destination, baseName(source)) : destination}~`,
      );
    // These two flags choose another place inside the destination.
    if (has("--parents")) touch(process, "write", `${destination}/${source}`, how);
    if (has("--no-target-directory")) touch(process, "write", destination, { recursive: true });
  }
}

/** Making a file runnable, or private, widens nothing. */
export function widens(mode: string): boolean {
  if (/^[0-7]{3,4}$/.test(mode)) return (Number.parseInt(mode, 8) & 0o7022) !== 0;
  return !mode.split(",").every((clause) => /^(u[+=][rwxX]*|[ugoa]*\+[xX]|[go]+-[rwxX]+|[go]+=)$/.test(clause));
}

/** Only a mode that lets anyone write, runs as another user or locks the owner out is worth a question. */
export function detailsOfMode(mode: string): Details {
  const isDrastic = /^[0-7]{3,4}$/.test(mode)
    ? (Number.parseInt(mode, 8) & 0o6002) !== 0 || /^[0-3]/.test(mode.slice(-3))
    : /[+=]\w*s|[oa]\w*[+=]\w*w|(^|,)([ua]\w*)?(-\w*r|=(,|$))/.test(mode);
  return isDrastic ? {} : HARMLESS_IF_CONFINED;
}

const chmod: ProgramSpec = {
  syntax: "gnu",
  operands: "traced",
  flags: {
    switch: "-c|--changes -f|--silent|--quiet -h -v|--verbose --preserve-root -R|--recursive",
    // A mode such as -x or -rw looks like a flag.
    optional: "-r|-w|-x|-X",
  },
  trace({ has, args, operands }, process) {
    const [mode = "", ...paths] = has("-x") ? [args.filter((arg) => /^-[^-]/.test(arg)).join(), ...operands] : operands;
    for (const path of paths) {
      if (widens(mode) || /^0?0/.test(mode.slice(-3)))
        process.trace.add("permissions", `${mode} on ${pathIn(process, path)}`, detailsOfMode(mode));
      // A Skill's files are read-only in the sandbox, and its instructions often begin with `chmod +x`.
      const details = isSkillFile(pathIn(process, path), process.trace.paths) ? HARMLESS_IF_CONFINED : {};
      touch(process, "write", path, { keepsContent: true, recursive: has("-R"), details });
    }
  },
};

const ln: ProgramSpec = {
  syntax: "gnu",
  operands: "traced",
  flags: {
    switch: `-f|--force -i|--interactive -L|--logical -n|-h|--no-dereference -P|--physical -r|--relative -s|--symbolic
      -T|--no-target-directory -v|--verbose`,
    names: "-t|--target-directory",
  },
  trace({ has, values, operands }, process) {
    const [folder = operands.length === 1 ? "." : undefined] = values("-t");
    const place = folder ?? operands.at(-1) ?? ".";
    const isInto = folder !== undefined || (!has("-n -T") && isFolder(process, place));
    for (const target of folder === undefined ? operands.slice(0, -1) : operands) {
      const link = isInto ? `${place}/${baseName(target)}` : place;
      // Later writes through the link would land on its target, so that counts as written now.
      // The sandbox stops such writes, so a confined call is only taken to read it, unless it is all of /etc or the like.
      const kind = process.trace.paths.confined && !/^\/\w+\/?$/.test(target) ? "read" : "write";
      for (const path of [target, joined(`${link}/..`, target)]) touch(process, kind, path, { recursive: true });
      touch(process, "write", link, { recursive: true });
    }
  },
};

const mktemp: ProgramSpec = {
  syntax: "gnu",
  operands: "traced",
  flags: { switch: "-d|--directory -u|--dry-run -q|--quiet -t", optional: "--tmpdir", value: "--suffix", names: "-p" },
  trace({ has, values, operands: [template] }, process) {
    const usual = template && !has("-t --tmpdir") ? "." : (process.trace.paths.temporary[0] ?? "/tmp");
    const name = `${template ?? "tmp.XXXXXXXXXX"}${values("--suffix").at(-1) ?? ""}`;
    const path = pathIn(process, joined(values("-p --tmpdir").at(-1) ?? usual, name));
    touch(process, "write", path, { content: "" });
    return `${path}\n`;
  },
};

const COPY_FLAGS: Flags = {
  switch: `-b -f|--force -i|--interactive -n|--no-clobber --strip-trailing-slashes -T|--no-target-directory -u
    -v|--verbose`,
  optional: "--backup --update",
  names: "-t|--target-directory",
};

const changesOwner = (flags: Flags): ProgramSpec => ({ operands: "value", effect: "permissions", flags });
const OWNER_FLAGS: Flags = {
  switch: "-c|--changes -f|--silent|--quiet -v|--verbose -h|--no-dereference -R|--recursive -H -L -P",
  names: "--reference",
};

export const FILES: Programs = {
  chmod,
  ln,
  mktemp,
  cp: {
    syntax: "gnu",
    operands: "traced",
    flags: [
      COPY_FLAGS,
      {
        switch: `-a|--archive -c -d -H -L|--dereference -P|--no-dereference -p --parents -R|-r|--recursive
          --remove-destination -x|--one-file-system -X -l|--link -s|--symbolic-link`,
        optional: "--preserve --reflink",
        value: "--no-preserve --sparse",
      },
    ],
    trace(call, process) {
      if (call.has("--link --symbolic-link")) process.trace.notUnderstood("making links");
      transferOperands(call, process, false);
    },
  },
  mv: {
    syntax: "gnu",
    operands: "traced",
    flags: COPY_FLAGS,
    trace: (call, process) => transferOperands(call, process, true),
  },
  rm: {
    syntax: "gnu",
    operands: "delete",
    recursive: "-r",
    flags: {
      switch: "-f|--force -i -I --one-file-system --no-preserve-root -r|-R|--recursive -d|--dir -P -v|--verbose",
      optional: "--interactive --preserve-root",
    },
  },
  unlink: { operands: "delete" },
  shred: {
    syntax: "gnu",
    operands: "delete",
    flags: {
      switch: "-f|--force -u -v|--verbose -x|--exact -z|--zero",
      optional: "--remove",
      value: "-n|--iterations -s|--size",
      reads: "--random-source",
    },
  },
  mkdir: {
    syntax: "gnu",
    operands: "traced",
    flags: { switch: "-p|--parents -v|--verbose", value: "-m|--mode" },
    trace({ values, operands }, process) {
      if (values("-m").some(widens))
        process.trace.add("permissions", `a folder with the mode ${values("-m")}`, detailsOfMode(values("-m").join()));
      for (const path of operands) touch(process, "write", path, { content: FOLDER, makesFolder: true });
    },
  },
  rmdir: {
    syntax: "gnu",
    operands: "traced",
    flags: { switch: "--ignore-fail-on-non-empty -p|--parents -v|--verbose" },
    trace({ operands }, process) {
      for (const path of operands) touch(process, "write", path, { keepsContent: true });
    },
  },
  touch: {
    syntax: "gnu",
    operands: "write",
    flags: {
      switch: "-a -c|--no-create -f -h|--no-dereference -m",
      value: "-d|--date -t --time",
      names: "-r|--reference",
    },
  },
  truncate: {
    syntax: "gnu",
    operands: "write",
    flags: { switch: "-c|--no-create -o|--io-blocks", value: "-s|--size", names: "-r|--reference" },
  },
  tee: {
    syntax: "gnu",
    operands: "traced",
    flags: { switch: "-a|--append -i|--ignore-interrupts -p", optional: "--output-error" },
    trace({ has, operands }, process) {
      for (const path of operands) touch(process, "write", path, { content: has("-a") ? UNKNOWN_TEXT : process.stdin });
      return process.stdin;
    },
  },
  chown: changesOwner(OWNER_FLAGS),
  chgrp: changesOwner(OWNER_FLAGS),
  setfacl: changesOwner({
    switch: "-b|--remove-all -d|--default -k|--remove-default -R|--recursive",
    value: "-m|--modify -x|--remove --set",
    reads: "-M|--modify-file -X|--remove-file --set-file",
    lists: "--restore",
  }),
  chattr: changesOwner({ switch: "-R -V -f -a -i" }),
};
