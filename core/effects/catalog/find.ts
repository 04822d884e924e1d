import { HARMLESS_IF_CONFINED } from "../effect.ts";
import { isCredential } from "../engine/path-classes.ts";
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import { pathIn, touch } from "../engine/process.ts";
import { isOneOf } from "./arguments.ts";
import type { ProgramSpec, Programs, Word } from "./spec.ts";

const OPERATORS = ["(", ")", "!", ","];

const spelling = (word: Word | undefined) => word?.flag?.spellings[0] ?? word?.values[0] ?? "";

/**
 * The names that every file found must match. A name narrows only before the first action, and if nothing negates it.
 */
function narrowingNames(words: Word[]): string[] {
  const firstAction = words.findIndex((word) => isOneOf(word, "-delete -exec"));
  const tests = words.slice(0, firstAction < 0 ? undefined : firstAction);
  const isNegated = (at: number) => ["!", "-not"].includes(spelling(tests[at - 1]));
  const names = tests.flatMap((word, at) => (isOneOf(word, "-name") && !isNegated(at) ? word.values : []));
  const branches = tests.filter((word) => ["-o", ","].includes(spelling(word))).length;
  const negatesGroup = tests.some((word, at) => spelling(word) === "(" && isNegated(at));
  return names.length > branches && !negatesGroup ? names : ["*"];
}

const find: ProgramSpec = {
  syntax: "words",
  operands: "traced",
  flags: {
    switch: `-H -L -P -E -s -x -a|-and -o|-or -not -true -false -depth|-d -daystart -follow -mount|-xdev -noleaf
      -ignore_readdir_race -nowarn -empty -executable -readable -writable -nouser -nogroup -print -print0 -ls -prune
      -quit -delete`,
    value: `-maxdepth -mindepth -regextype -type -xtype -size -perm -user -group -uid -gid -links -inum -fstype -amin
      -atime -cmin -ctime -mmin -mtime -used -newermt|-newerat|-newerct`,
    text: "-name|-iname -path|-ipath|-wholename|-iwholename -regex|-iregex -lname|-ilname -printf",
    names: "-newer -anewer -cnewer -samefile",
    writes: "-fprint -fprint0 -fls",
    pair: "-fprintf",
    command: "-exec|-execdir|-ok|-okdir",
    lists: "-files0-from",
  },
  trace({ has, words, operands }, process) {
    const given = operands.filter((operand) => !OPERATORS.includes(operand));
    const roots = given.length > 0 ? given : ["."];
    const found = roots.flatMap((root) => narrowingNames(words).map((name) => `${root}/**/${name}`));

    for (const root of roots) touch(process, "read", root, { namesOnly: true });
    // The sandbox would hide what is found, but a search of the machine for secrets is worth knowing about.
    for (const path of found.map((one) => pathIn(process, one.replace("/**/", "/"))))
      if (!process.trace.isInWorkspace(path) && isCredential(path))
        process.trace.addIfConfined("credentials", `files like ${path}, by searching for them`);
    const losesNothing = has("-empty") && !has("-o -not") && !operands.includes("!");
    const details = losesNothing ? HARMLESS_IF_CONFINED : {};
    if (has("-delete")) for (const path of found) touch(process, "delete", path, { details });
    for (const word of words) {
      if (isOneOf(word, "-fprintf")) touch(process, "write", word.values[0] ?? UNKNOWN_TEXT);
      if (!isOneOf(word, "-exec")) continue;
      const command = word.values.filter((value, at, all) => at < all.length - 1 || !/^[;+]$/.test(value));
      for (const path of found)
        process.exec(
          command.map((value) => value.replaceAll("{}", path)),
          process,
        );
    }
    return has("-printf") ? UNKNOWN_TEXT : `${found.join("\n")}\n`;
  },
};

export const FIND: Programs = { find };
