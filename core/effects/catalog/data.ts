// Tools that mostly work on files, and take instructions that can do more.
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import { type Process, pathIn, touch } from "../engine/process.ts";
import { GIT_DIFF_OUTPUT } from "./git/queries.ts";
import { screenWordsOf } from "./screen.ts";
import type { ProgramSpec, Programs } from "./spec.ts";

const SQLITE_SETTINGS = /^(mode|headers?|tables|schema|separator|width|nullvalue|indexes|dump|timer|bail|quit|exit)$/;
const SQL_REACHES_OUT = /\b(attach|vacuum\s+into|load_extension|readfile|writefile|edit|fsdir|zipfile)\b/i;

/**
 * Follows `.import`, `.output` and `.once` with a plain file name. Any other command that is no setting is not
 * understood.
 */
function traceDotCommands(script: string, process: Process): void {
  for (const [line, name = "", rest = ""] of script.matchAll(/^\s*\.(\w+)(.*)$/gm)) {
    const [path = ""] = rest
      .replaceAll(/\s--?(csv|ascii|bom|v|skip\s+\d+)(?=\s)/g, "")
      .trim()
      .split(/\s+/);
    const isFile = /^([\w./][\w./-]*)?$/.test(path);
    if (isFile && /^(import|output|once)$/.test(name) && !/ -[xew]/.test(rest))
      touch(process, name === "import" ? "read" : "write", path || "-");
    else if (!SQLITE_SETTINGS.test(name)) {
      process.trace.notUnderstood(`the sqlite3 command ${line.trim()}`);
      screenWordsOf(rest, process);
    }
  }
}

/** sqlite3 takes each flag with one dash or two. */
const withEitherDash = (names: string) => names.replaceAll(/\w+/g, "-$&|--$&");

const sqlite3: ProgramSpec = {
  isTool: true,
  syntax: "words",
  operands: "traced",
  flags: {
    switch: withEitherDash(`ascii bail batch box column csv echo header noheader html json line list markdown nofollow
      quote readonly safe stats table tabs`).concat(" -version"),
    value: withEitherDash("newline nullvalue separator"),
    text: withEitherDash("cmd"),
    runs: withEitherDash("init"),
  },
  trace({ values, operands: [database = ":memory:", ...statements] }, process) {
    const script = [...values("-cmd"), ...statements, process.stdin].join("\n");
    if (script.includes(UNKNOWN_TEXT) || SQL_REACHES_OUT.test(script)) {
      process.trace.notUnderstood("SQL that may run commands or open files");
      screenWordsOf(script, process);
    }
    if (database !== ":memory:") {
      const file = database.replace(/^file:(?!\/\/)(.*?)(\?.*)?$/s, "$1");
      touch(process, /\b(drop|delete|update|insert|create|alter|import)\b/i.test(script) ? "write" : "read", file);
      if (/\bdrop\s+table\b|\bdelete\s+from\s+\S+\s*(;|$)/i.test(script))
        process.trace.addSweepingDelete(process.trace.paths.confined ? pathIn(process, file) : database);
    }
    traceDotCommands(script, process);
  },
};

const patch: ProgramSpec = {
  syntax: "gnu",
  operands: "write",
  lastOperand: "read",
  flags: {
    switch: `-l|--ignore-whitespace -c|--context -n|--normal -u|--unified -N|--forward -R|--reverse
      -E|--remove-empty-files -b|--backup --backup-if-mismatch --no-backup-if-mismatch -t|--batch -f|--force
      -s|--quiet|--silent --verbose --dry-run --posix --binary`,
    optional: "--merge",
    value: "-p|--strip -F|--fuzz --reject-format",
    reads: "-i|--input",
    writes: "-o|--output -r|--reject-file",
    folder: "-d|--directory",
  },
  trace({ has }, process) {
    if (has("--dry-run")) return;
    touch(process, "write", ".", { recursive: true });
    // `git diff | patch -R` undoes changes that no file keeps.
    if (has("-R") && process.stdin.includes(GIT_DIFF_OUTPUT)) process.trace.addSweepingDelete(pathIn(process, "."));
  },
};

export const DATA: Programs = { sqlite3, patch };
