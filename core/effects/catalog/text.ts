// Programs that edit or query text with a small language of their own.

import { traceForeignCode } from "../danger/foreign-code.ts";
import { isExact, isGlob, UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Process, readEnvironment, touch } from "../engine/process.ts";
import { replacementsInSed, textAfter } from "../written/edits.ts";
import { isOneOf } from "./arguments.ts";
import { isThere, screen, screenText, screenWordsOf, textOfList } from "./screen.ts";
import { type Call, named, type ProgramSpec, type Programs } from "./spec.ts";

const DELIMITED = String.raw`(?:\\.|(?!\1)[^\\])*\1`;
const SUBSTITUTION = new RegExp(String.raw`[sy]([^\w\s\\])${DELIMITED}${DELIMITED}`, "gs");

/** sed can also run commands (`e`), and read and write other files (`r`, `w`). */
function sedStaysInItsFiles(script: string): boolean {
  const commands = script
    .replace(/^\s*(\d+|\$|\/(\\.|[^\\/])*\/)?\s*[aic]\\?[^\n]*(\\\n[^\n]*)*/s, "")
    .replace(SUBSTITUTION, "")
    .replace(/\/(\\.|[^\\/])*\//gs, "");
  return !script.includes(UNKNOWN_TEXT) && !/[erwRW]/.test(commands);
}

/** Rewrites files, and keeps a copy of each if there is a suffix for that. */
function editInPlace(process: Process, files: string[], suffixes: string[]): void {
  if (suffixes.some((suffix) => /[/*]/.test(suffix)))
    process.trace.notUnderstood("a backup suffix that names another folder");
  for (const path of files) for (const suffix of new Set(["", ...suffixes])) touch(process, "write", path + suffix);
}

/** A script's command to read or write a file, with the file's name. */
const SED_FILE_COMMAND = /(?:(?:^|[;\n{])\s*[\d$,!]*|^s\/[^/]*\/[^/]*\/[gp]?(?=w))[rw]\s*(.+)/;

/**
 * Separates the suffix of `-i` from the operands. On macOS the suffix is the next word, and elsewhere it is attached.
 * No script is empty or starts with a dot, so such a word shows that the call was written for macOS.
 */
function sedOperands(call: Call, process: Process): { suffixes: string[]; operands: string[] } {
  const at = call.words.findIndex((word) => isOneOf(word, "-i") && word.values.length === 0);
  const next = at < 0 ? undefined : call.words[at + 1];
  const [suffix] = next && !next.flag ? next.values : [];
  if (suffix === undefined) return { suffixes: call.values("-i"), operands: call.operands };

  const operands = call.words.flatMap((word) => (word.flag || word === next ? [] : word.values));
  const [first = ""] = operands;
  if (!/^(\.\w+)?$/.test(suffix)) {
    // Written for Linux. If macOS runs it all the same, the first file is taken for the script.
    const [, file = ""] = (!call.has("-e") && SED_FILE_COMMAND.exec(first)) || [];
    if (/^(\/|\.\.)/.test(file)) touch(process, "write", file);
    else screen(process, file);
    return { suffixes: call.values("-i"), operands: call.operands };
  }
  // Written for macOS. If Linux runs it all the same, the suffix or the script is taken for a file.
  const file = call.has("-e") ? suffix : first;
  if (call.has("-e")) screen(process, file);
  else screenText(process, file);
  const isOnlyFile = !call.has("-e") && operands.length === 1;
  // An empty script changes nothing, unless -n makes it empty the files.
  const couldChange = isGlob(file) ? call.has("-n") : isThere(process, file);
  if (file !== "" && (isOnlyFile || couldChange)) touch(process, "write", file);
  return { suffixes: [suffix], operands };
}

const sed: ProgramSpec = {
  syntax: "gnu",
  operands: "traced",
  flags: {
    switch: `-n|--quiet|--silent --debug --follow-symlinks --posix -E|-r|--regexp-extended -s|--separate --sandbox
      -u|--unbuffered -z|--null-data`,
    optional: "-i|--in-place",
    value: "-l|--line-length",
    text: "-e|--expression",
    runs: "-f|--file",
  },
  elsewhere: { switch: "-l" },
  trace(call, process) {
    const { suffixes, operands } = sedOperands(call, process);
    const [scripts, files] = call.has("-e -f")
      ? [call.values("-e"), operands]
      : [operands.slice(0, 1), operands.slice(1)];
    for (const script of scripts.filter((one) => !sedStaysInItsFiles(one))) {
      process.trace.notUnderstood("a sed script that may run commands or open files");
      screenWordsOf(script, process);
    }
    if (call.has("-i")) {
      editInPlace(process, files, suffixes);
      for (const path of files) {
        const edited = textAfter(scripts.flatMap(replacementsInSed), path, process);
        if (edited !== undefined) touch(process, "write", path, { edited });
      }
    } else for (const path of files) touch(process, "read", path);
  },
};

/** Only as a better sed: substitutions in which no code can run. */
const perl: ProgramSpec = {
  inOrder: true,
  operands: "traced",
  flags: { switch: "-NUM -l -n -p -w", optional: "-i", text: "-e" },
  trace({ has, values, operands }, process) {
    const substitutes = (script: string) =>
      /^[\sgims;]*$/.test(script.replace(SUBSTITUTION, "")) &&
      !/[@$]\{\D|\(\?\??\{|\(\*\{|ENV|[@$]\w+[[{]|->/.test(script) &&
      isExact(script);
    if (!has("-e") || !values("-e").every(substitutes) || operands.some((path) => /[|<>]/.test(path))) {
      process.trace.notUnderstood("a perl script");
      for (const script of values("-e")) screenWordsOf(script, process);
    }
    if (has("-i")) editInPlace(process, operands, values("-i"));
    else for (const path of operands) touch(process, "read", path);
  },
};

const awk: ProgramSpec = {
  inOrder: true,
  operands: "traced",
  flags: {
    switch: "-b|--characters-as-bytes -c|--traditional -P|--posix -r|--re-interval -S|--sandbox -k|--csv",
    text: "-F|--field-separator -v|--assign",
    runs: "-f|--file -i|--include -l|--load -E|--exec",
  },
  trace({ has, operands }, process) {
    const [script = "", ...files] = has("-f -E") ? ["", ...operands] : operands;
    const code = script.replace(/"(\\.|[^\\"])*"/g, '""');
    const reachesOut = /\b(system|getline|ENVIRON|ARGV)\b|@(load|include)|\bprintf?\b[^;}\n]*(>|(?<!\|)\|(?!\|))/;
    if (reachesOut.test(code) || script.includes(UNKNOWN_TEXT)) {
      process.trace.notUnderstood("an awk script that may run commands or open files");
      if (process.trace.paths.confined) traceForeignCode(script, process);
      screenWordsOf(script, process);
    }
    for (const path of files) touch(process, "read", path);
  },
};

function traceFilter(filter: string, process: Process): void {
  if (/(?<![.\w"])(str)?env\b|\$ENV/.test(filter)) readEnvironment(process);
  if (/(?<![.\w"])((import|include)\s*"|(load\w*|strload|eval)\s*\()/.test(filter)) {
    process.trace.notUnderstood("a filter that opens further files");
    screenWordsOf(filter, process);
  }
}

const jq: ProgramSpec = {
  operands: "traced",
  flags: {
    switch: `-a|--ascii-output -c|--compact-output -C|--color-output -e|--exit-status -j|--join-output
      -M|--monochrome-output -n|--null-input -r|--raw-output --raw-output0 -R|--raw-input -s|--slurp -S|--sort-keys
      --seq --stream --tab --unbuffered --args --jsonargs -f|--from-file`,
    value: "--indent",
    pair: "--arg --argjson --slurpfile|--rawfile|--argfile",
  },
  trace({ has, words, operands }, process) {
    const [filter = "", ...files] = operands;
    const variables = words.flatMap((word) => (isOneOf(word, "--rawfile") ? word.values.slice(1) : []));
    traceFilter(has("-f") ? textOfList(process, filter) : filter, process);
    for (const path of [...(has("-f") ? [filter] : []), ...files, ...variables]) touch(process, "read", path);
  },
};

/** Two programs have this name: one in Go, and one in Python that wraps jq. This table serves both. */
const yq: ProgramSpec = {
  operands: "traced",
  flags: {
    switch: `-c|--compact-output -C|--colors -e|--exit-status -i|--inplace|--in-place -j -M|--no-colors -n|--null-input
      -N|--no-doc -P|--prettyPrint -r|--raw-output -S|--sort-keys -y|--yaml-output -Y|--yaml-roundtrip`,
    value: "-I|--indent -o|--output-format -p|--input-format -w|--width",
    pair: "--arg --argjson",
  },
  trace({ has, operands }, process) {
    const [filter = "", ...files] = /^(e|ea|eval|eval-all)$/.test(operands[0] ?? "") ? operands.slice(1) : operands;
    traceFilter(filter, process);
    // The one in Go takes its first operand for a file if there is such a file, or no other operand.
    const isFile = isThere(process, filter) || (files.length === 0 && /^\.env\b|\//.test(filter) && !/\s/.test(filter));
    for (const path of isFile && filter !== "." ? [filter, ...files] : files)
      touch(process, has("-i") ? "write" : "read", path);
  },
};

export const TEXT: Programs = { sed, perl, ...named("awk gawk mawk", awk), jq, yq };
