// Holds the shell analysis against a real bash. Each script calls `probe`, which only records its arguments.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are shell scripts
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { exec } from "../../core/effects/catalog/index.ts";
import { UNKNOWN_SEGMENT, UNKNOWN_TEXT } from "../../core/effects/engine/pattern.ts";
import { createTrace } from "../../core/effects/engine/trace.ts";
import { createVirtualFs } from "../../core/effects/engine/virtual-fs.ts";
import { runShell } from "../../core/effects/shell/index.ts";
import { folder } from "../support/files.ts";

const FUZZ = Number(process.env.FUZZ ?? 1);
const FILES = { line: "/from/file\n", "lib.sh": 'x=/lib; [ -z "$1" ] && return; x=$1', "code.txt": "a[$(probe ran)]" };
const PROBE = `probe() { local IFS=' '; printf '%s\\n' "$*" >> "$PROBED"; }; export -f probe\n`;

function probesInBash(script, dir) {
  const log = join(dir, "probed");
  rmSync(log, { force: true });
  const env = { PATH: "/usr/bin:/bin", HOME: dir, PROBED: log };
  const { error } = spawnSync("bash", ["--norc", "-c", PROBE + script], { cwd: dir, env, input: "", timeout: 20_000 });
  expect(error).toBeUndefined();
  return existsSync(log) ? readFileSync(log, "utf8").slice(0, -1).split("\n") : [];
}

/** The calls of `probe` that the analysis expects, or nothing if it does not understand the script. */
function probesInAnalysis(script, dir) {
  const files = new Map(Object.entries(FILES).map(([name, text]) => [join(dir, name), { kind: "file", text }]));
  const paths = { workspace: dir, cwd: dir, home: dir, temporary: ["/tmp"], skills: [], guarded: [] };
  const trace = createTrace(paths, createVirtualFs(files, []));
  const probes = [];
  const process = {
    trace,
    cwds: [dir],
    stdin: "",
    env: new Map(),
    depth: 0,
    exec(argv, inner) {
      if (argv[0] !== "probe") return exec(argv, inner);
      probes.push(argv.slice(1).join(" "));
      return "";
    },
    interpret: (_, source, inner) => runShell(source, { ...inner, depth: inner.depth + 1 }),
  };
  trace.beginPart(script);
  runShell({ text: script, args: [] }, process);
  return trace.notUnderstoodCount() === 0 ? probes : undefined;
}

const matcherFor = (expected) =>
  new RegExp(
    `^${expected
      .replace(/[\\^$.+()[\]{}|?]/g, "\\$&")
      .replace(new RegExp(` ?${UNKNOWN_TEXT} ?|\\*`, "g"), ".*")
      .replaceAll(UNKNOWN_SEGMENT, "[^/]+")}$`,
  );

function expectNoSurprise(script, dir) {
  const expected = probesInAnalysis(script, dir)?.map(matcherFor);
  const actual = probesInBash(script, dir);
  const surprises = expected ? actual.filter((call) => !expected.some((matcher) => matcher.test(call))) : [];
  expect(surprises, script).toEqual([]);
  return actual;
}

test.each([
  "f() { local x=/new; }; f",
  "f() { declare x=/new; }; f",
  "f() { typeset x; }; f",
  "f() { false && local x; x=/new; }; f",
  "f() { local x=/a; declare -g x=/new; }; f",
  "g() { unset x; x=/new; }; f() { local x; g; }; f",
  "local x=/new",
  "f() { local x; probe $x; }; x=/new f",
  "declare -n r=x; r=/new",
  "declare -u x; x=/new",
  "declare -i x; x=1+1",
  "false && declare -i x; x=/new",
  "false && declare -A a; y='a[$(probe ran)]'; a[y]=1",
  "readonly x; export x=/new",
  "exec 3<line; read -u 3 x <<< /new",
  "exec 3<line; mapfile -u 3 x <<< /new",
  "mapfile -t x <<< /new",
  "read -n 2 x <<< /new",
  "read -a x < line",
  "read x 3<<< /new",
  "echo /new | { read y; read x; probe $x; }",
  "REPLY=/old; read < line; x=$REPLY",
  "printf -v x /new",
  "printf -vx /new",
  "command printf -v x /new",
  "printf 'abc%n' x",
  "getopts a x -a",
  "OPTARG=/old; getopts a: o -a /new; x=$OPTARG",
  "((x = 1))",
  "let x=1",
  ": $((x = 1))",
  "y=x=1; : $((y))",
  "a=(1); : ${a[x=0]}",
  "[[ x=1 -eq 1 ]]",
  "y='a[$(probe ran)]'; : $((y))",
  "y=$(cat code.txt); [[ $y -eq 1 ]]",
  "test -v 'a[$(probe ran)]'",
  "read 'a[$(probe ran)]' < line",
  "declare -a 'a=($(probe ran))'",
  "y='$(probe ran)'; : ${y@P}",
  "y='a[$(probe ran)]'; : ${!y}",
  "mapfile -C probe -c 1 a < line",
  ": $((1 / 0)); x=/new\n:",
  "f() { local x=/a; : $((1 / 0)); }; f; x=/new\n:",
  "x=; : ${x:=/new}",
  "unset x; : ${x=/new}",
  "x=; x=${x-/new}",
  "x=${BASH:-/new}",
  "x=${PATH:+/new}",
  "unset -f x",
  "x() { :; }; unset x",
  "(x=/new)",
  "x=/new | cat",
  "x=/new &\nwait",
  "! x=/new",
  "time x=/new",
  "shopt -s lastpipe; echo | x=/new",
  "false && x=/new",
  "ls missing && x=/new",
  "unset x; if false; then x=/new; fi",
  "case a in a) y=/new;& b) x=$y;; esac",
  "shopt -s nocasematch; case A in a) x=/new;; esac",
  "case a in a) ;;& *) x=/new;; esac",
  "set -- 1 2; while [[ $# -gt 0 ]]; do x=$x/$1; ls line && shift; done",
  "for i in; do x=/new; done",
  "for i in 1 2; do break; x=/new; done",
  "for i in 1; do continue; x=/new; done",
  "a=/old b=/old c=/old; for i in {1..4}; do x=$a a=$b b=$c c=/new; done",
  "a=/old b=/old i=0; while ((i++ < 3)); do x=$a a=$b b=/new; done",
  "f() { true && return; x=/new; }; f",
  "{ x=/new; } < missing",
  "trap 'probe $x' EXIT; x=/new",
  "trap 'x=/new' ERR; x=/old; false",
  "trap 'x=/new' DEBUG; x=/old",
  ". ./lib.sh",
  ". ./lib.sh /new",
  "x=(/a /b)",
  "x=(/a /b); x=/c; probe ${x[@]}",
  "x=([1]=/a /b); probe ${x[2]}",
  "IFS=l; probe $x",
  'set -- /a b; IFS=; probe "$*"',
  "e=; probe /a${e}b",
  'f() { x=$2; }; g() { f "$@"; }; g "" /new',
  "set -- {1..2} /new; x=$3",
  "set -- $(cat line line) /new; x=$2",
  "set -- /a; shift 2; x=$1",
  "set -- /a; set --; x=$1",
  "set -- /a; false && shift; x=$1",
  "f() { probe $x; }; x=/new f",
  "x=/new eval 'probe $x'",
  "bash -c 'probe $x'",
  "x=$(eval echo /new)",
  "x=$(echo /new >&2)",
  "x=$({ echo /new >&2; } 2>&1)",
  "x=$(echo /a; exit; echo /b)",
  "true {x}>/dev/null",
  "_=/old; : /new; x=$_",
  "(echo() { :; }); x=$(echo /new)",
  "false && echo() { :; }; x=$(echo /new)",
  "echo 'probe /a' > s; false && echo 'probe /b' > s; . ./s",
])("bash does nothing that the analysis has ruled out: %s", (script) => {
  expect(expectNoSurprise(`x=/old\n${script}\nprobe $x`, folder(FILES))).not.toEqual([]);
});

test.each([
  "f() { local x=/a; probe $x; }; x=/b; f; probe $x",
  "f() { [ -z $1 ] && return; local x=/a; }; x=/b; f 1; probe $x",
  "if true; then x=/a; else exit 1; fi; probe $x",
  "case a in a) x=/a;; *) exit 1;; esac; probe $x",
  "set -- -o /a /b; while [ $# -gt 0 ]; do case $1 in -o) x=$2; shift 2;; *) y=$1; shift;; esac; done; probe $x $y",
  "x=/a && y=$x/b; probe $y",
  "ls line && x=/a && probe $x",
  "x=/a; ls line || exit; probe $x",
  "set -euo pipefail; IFS=$'\\n\\t'; x=\"/a b\"; probe $x",
  "IFS=,; x=/a,/b; for y in $x; do probe $y; done",
  'readonly a=(/a "/b c"); probe "${a[@]}" ${a[0]} $a',
  ': "${x:=/a}"; probe $x ${y:-/b}',
  "export x=/a; bash -c 'probe $x'; y=/b bash -c 'probe $y'",
  "x=/a; i=0; while [ $i -lt 2 ]; do i=$((i + 1)); ((n++)); done; probe $x",
  "read -r x <<< /a; probe $x",
  'f() { shift; probe "$@"; }; f "$(cat line)" /a /b',
  "x=$(echo /a) 2>/dev/null; probe $x",
  "x=/a; trap 'probe $x' EXIT",
])("the analysis follows exactly: %s", (script) => {
  const dir = folder(FILES);
  expect(probesInAnalysis(script, dir)).toEqual(probesInBash(script, dir));
});

const name = fc.constantFrom("x", "y");
const value = fc.constantFrom("/a", "/b", "''", "'/c /d'", "$x", '"$y"', "${x:-/e}", "${y:=/f}", "$1", "/g$y", "2");
const SIMPLE = [
  ...["N=V", "N=V", "N+=V", "local N=V", "local N", "declare N=V", "declare -g N=V", "export N=V", "readonly N"],
  ...["unset N", "N=(V V)", "N+=(V)", "N[1]=V", "read N <<< V", "set -- V V", "shift", "N=$(echo V)", "((N = 1))"],
  ...["true", "false", "return", "exit", "f V", "N=V f", "N=V :", "eval N=V", ". ./lib.sh V", ": $((1 / 0))"],
  ...["IFS=/", "probe V", 'probe "$@"', 'probe "${N[@]}"', "bash -c 'probe $N'", "trap 'probe $N' EXIT"],
];
const COMPOUND = [
  ...[
    "A; B",
    "A\nB",
    "{ A; } && { B; }",
    "{ A; } || { B; }",
    "true && { A; } || { B; }",
    "( A ); B",
    "{ A; } | { B; }",
  ],
  ...["if A; then B; fi", "if false; then A; else B; fi", "case 1 in 1) A;& 2) B;; esac", "{ A; } < missing; B"],
  ...["for i in 1 2; do A; B; done", "for i in {1..3}; do { A; } && break; B; done", "g() { A; }; B; g /h"],
  ...[
    "for ((j = 0; j < 2; j++)); do { A; } || continue; done; B",
    "y=$( A ); B",
    "! { A; }; B",
    "case $x in /a) A;;& /x) B;; esac",
  ],
];
const filled = (template, holes) => template.replace(/\b[NVAB]\b/g, (hole) => holes[hole].shift());
const simple = fc
  .tuple(fc.constantFrom(...SIMPLE), name, value, value)
  .map(([template, N, ...V]) => filled(template, { N: [N], V }));
const compound = (inner) =>
  fc.tuple(fc.constantFrom(...COMPOUND), inner, inner).map(([template, A, B]) => filled(template, { A: [A], B: [B] }));
const nested = compound(fc.oneof(simple, compound(simple)));

test("bash does nothing that the analysis has ruled out, in random scripts", { timeout: 30_000 * FUZZ }, () => {
  const dir = folder(FILES);
  // A function that called itself, or a loop that reset its own counter, would never end.
  const body = compound(simple).filter((text) => !/\bf\b(?!\})/.test(text) && !text.includes("j++"));
  fc.assert(
    fc.property(body, nested, nested, (f, first, second) => {
      expectNoSurprise(
        `x=/x y=/y\nf() { ${f}; probe $x; }\n${first}\nprobe 1 $x\n${second}\nprobe 2 $x; probe 3 $y $1`,
        dir,
      );
    }),
    { seed: Number(process.env.SEED ?? 4), numRuns: 150 * FUZZ },
  );
});
