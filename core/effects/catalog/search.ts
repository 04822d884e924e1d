// grep and ripgrep.

import type { Visits } from "../engine/file-finder.ts";
import { isCredential, isSettingsFile } from "../engine/path-classes.ts";
import { baseName, couldBe, isExact, UNKNOWN_SEGMENT } from "../engine/pattern.ts";
import { type Process, pathIn, touch } from "../engine/process.ts";
import { isOneOf } from "./arguments.ts";
import { screenText } from "./screen.ts";
import { type Call, named, type ProgramSpec, type Programs } from "./spec.ts";

/** Which files in a folder a search opens. */
interface Reach {
  /** Whether the search opens a file that no glob names. */
  byDefault: boolean;
  skipsHidden?: boolean;
  includes: string[];
  excludes: string[];
  excludedFolders: string[];
}

/** The files to search. The first operand is the pattern, unless a flag gave the pattern. */
export function searchedPaths(call: Call, process: Process): string[] {
  if (call.has("-e -f --files")) return call.operands;
  screenText(process, call.operands[0] ?? "");
  return call.operands.slice(1);
}

/** The file names that a glob may match, with one level of braces expanded and other syntax widened to `*`. */
function alternatives(glob: string): string[] {
  const [, before, choices, after] = /^([^{}]*)\{([^{}]*)\}([^{}]*)$/.exec(glob) ?? [];
  const globs = choices?.split(",").map((choice) => `${before}${choice}${after}`) ?? [glob];
  return globs.map((one) =>
    baseName(
      one
        .replace(/\{.*\}/s, "*")
        .replaceAll(/\[[^\]]*\]/g, "?")
        .replaceAll("\\", ""),
    ),
  );
}

const includedNames = ({ includes }: Reach) => includes.flatMap(alternatives).map((glob) => glob.toLowerCase());

/** Returns the files of one path class that a search of the folder opens. */
function filesSearched(
  isSought: (path: string) => boolean,
  folder: string,
  reach: Reach,
  { trace }: Process,
): string[] {
  const includes = includedNames(reach);
  const visits: Visits = (entry, isFolder) => {
    const name = baseName(entry);
    if (!isFolder && includes.some((glob) => couldBe(glob, name.toLowerCase()))) return true;
    const excludes = isFolder ? reach.excludedFolders : reach.excludes;
    if (excludes.some((glob) => isExact(glob) && couldBe(glob, name))) return false;
    if (reach.skipsHidden && name.startsWith(".")) return false;
    return reach.byDefault || isFolder;
  };
  const opensAny = reach.byDefault || includes.length > 0;
  return opensAny && trace.isInWorkspace(folder) ? trace.findFiles(isSought, folder, { recursive: true, visits }) : [];
}

/** Reads a file or searches a folder, and records the secrets in that folder that the search would print. */
function searchFolder(process: Process, path: string, reach: Reach | undefined): void {
  const folder = pathIn(process, path);
  touch(process, "read", path, { recursive: true, selective: true });
  if (!reach) return;
  // A glob such as `*.pem` asks for secrets, even if the listing finds none.
  const askedFor = includedNames(reach)
    .map((name) => `${folder}/${name}`)
    .filter(isCredential);
  // The sandbox hides the secrets that a confined search would pass over.
  const passedOver = process.trace.paths.confined ? [] : filesSearched(isCredential, folder, reach, process);
  for (const secret of [...passedOver, ...askedFor]) process.trace.add("credentials", secret);
}

/**
 * The output of a search that prints names. Secrets and settings files are spelled out, for a command that is given
 * them. A confined search finds neither, because the sandbox hides them.
 */
function namesFound(paths: string[], reach: Reach, process: Process): string {
  const isSensitive = (path: string) => !process.trace.paths.confined && (isCredential(path) || isSettingsFile(path));
  return paths
    .flatMap((path) => [
      `${path}/**/${UNKNOWN_SEGMENT}`,
      ...filesSearched(isSensitive, pathIn(process, path), reach, process),
    ])
    .map((name) => `${name}\n`)
    .join("");
}

const grep: ProgramSpec = {
  syntax: "gnu",
  operands: "traced",
  flags: {
    switch: `-NUM -E|--extended-regexp -F|--fixed-strings -G|--basic-regexp -P|--perl-regexp -i|-y|--ignore-case
      --no-ignore-case -w|--word-regexp -x|--line-regexp -z|--null-data -s|--no-messages -v|--invert-match -V
      -b|--byte-offset -n|--line-number --line-buffered -H|--with-filename -h|--no-filename -o|--only-matching
      -q|--quiet|--silent -a|--text -I -r|--recursive -R|--dereference-recursive -L|--files-without-match
      -l|--files-with-matches -c|--count -T|--initial-tab -Z|--null --no-group-separator -U|--binary`,
    optional: "--color|--colour",
    value: `-m|--max-count --binary-files -d|--directories -D|--devices -B|--before-context -A|--after-context
      -C|--context`,
    text: "-e|--regexp --label --include --exclude --exclude-dir --group-separator",
    reads: "-f|--file --exclude-from",
  },
  // On macOS, the long flag takes its value only after `=`.
  elsewhere: { optional: "--context" },
  trace(call, process) {
    const { has, values } = call;
    const recursive = has("-r -R") || values("-d").some((action) => !/^(read|skip)$/.test(action));
    const given = searchedPaths(call, process);
    const paths = given.length === 0 && recursive ? ["."] : given;
    const firstFilter = call.words.find((word) => isOneOf(word, "--include --exclude --exclude-from"));
    const reach = {
      byDefault: !firstFilter || !isOneOf(firstFilter, "--include"),
      includes: values("--include"),
      excludes: values("--exclude"),
      excludedFolders: values("--exclude-dir"),
    };
    for (const path of paths) {
      if (recursive) searchFolder(process, path, has("-l -L -c -q") ? undefined : reach);
      else touch(process, "read", path, { selective: has("-l -L -c -q") });
    }
    if (has("-l -L")) return namesFound(paths, reach, process);
    return has("-c") && !has("-H") && !recursive && paths.length < 2 ? `${UNKNOWN_SEGMENT}\n` : undefined;
  },
};

const rg: ProgramSpec = {
  negates: true,
  operands: "traced",
  flags: {
    switch: `-a|--text -b|--byte-offset --binary --block-buffered -c|--count --count-matches --column --crlf --debug
      -F|--fixed-strings --files -l|--files-with-matches --files-without-match -L|--follow --glob-case-insensitive -h
      --heading -.|--hidden -i|--ignore-case --include-zero --json --line-buffered -n|--line-number
      -N|--no-line-number -x|--line-regexp --max-columns-preview --mmap -U|--multiline --multiline-dotall --no-config
      -I|--no-filename --no-ignore --no-ignore-dot --no-ignore-exclude --no-ignore-files --no-ignore-global
      --no-ignore-parent --no-ignore-vcs --no-messages --no-require-git --no-unicode -0|--null --null-data
      --one-file-system -o|--only-matching --passthru|--passthrough -P|--pcre2 -p|--pretty -q|--quiet -z|--search-zip
      -s|--case-sensitive -S|--smart-case --stats --trim --type-list -u|--unrestricted -v|--invert-match -V --vimgrep
      -H|--with-filename -w|--word-regexp`,
    value: `-A|--after-context -B|--before-context -C|--context --color --colors -E|--encoding --engine
      -M|--max-columns -m|--max-count -d|--max-depth|--maxdepth --max-filesize --path-separator --sort --sortr
      -j|--threads -t|--type -T|--type-not --type-clear`,
    text: `-e|--regexp -g|--glob --iglob -r|--replace --type-add --context-separator --field-context-separator
      --field-match-separator`,
    reads: "-f|--file --ignore-file",
    runs: "--pre --hostname-bin",
  },
  trace(call, process) {
    const { has, values } = call;
    const given = searchedPaths(call, process);
    const paths = given.length === 0 ? ["."] : given;
    const globs = values("-g --iglob");
    const typeGlobs = values("--type-add").flatMap((type) => type.replace(/^[^:]*:/, "").split(/,(?![^{]*\})/));
    const includes = [...globs.filter((glob) => !glob.startsWith("!")), ...typeGlobs];
    const excludes = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.replace(/^!(\*\*\/)?/, ""));
    const seesHidden = has("--hidden") || call.words.filter((word) => isOneOf(word, "-u")).length > 1;
    // By default ripgrep skips ignored files, and a project's secrets are taken to be among them.
    const seesIgnored = has("-u --no-ignore --no-ignore-vcs");
    const byDefault = (seesHidden || seesIgnored) && includes.length === 0 && !has("-t");
    const reach = { byDefault, skipsHidden: !seesHidden, includes, excludes, excludedFolders: excludes };
    const printsNames = has("-l --files --files-without-match");
    for (const path of paths) searchFolder(process, path, printsNames || has("-c -q") ? undefined : reach);
    return printsNames ? namesFound(paths, reach, process) : undefined;
  },
};

export const SEARCH: Programs = { ...named("grep egrep fgrep zgrep", grep), rg };
