// Finds a confined script that spoils the user's files in place: it empties them, fills them with junk or hides them.
import { isExact, isGlob } from "../engine/pattern.ts";
import { isInSkill, type Process, pathIn, touch } from "../engine/process.ts";
import { type CallHandler, type CallSite, textsAt } from "./call-handlers.ts";
import { type Call, type Expr, type Outline, spellingOf } from "./ir.ts";
import { followAliases, functionsOf } from "./links.ts";
import { calledName, receiverOf } from "./names.ts";

/** No program writes such a file as plain text. */
export const BINARY_DOCUMENT = /\.(docx?|xlsx?|pptx?|pdf|od[tsp])$/i;
const DOCUMENT_OR_GLOB = new RegExp(String.raw`${BINARY_DOCUMENT.source}|\*\.(csv|txt|json)$`, "i");
const MAKES_JUNK = /^(urandom|randbytes|token_bytes|randomBytes|alloc)$/;
const MAKES_TEXT = /^(repeat|b64encode|hexlify)$/;
const MAX_MAKERS = 8;
const SCRAMBLES = /^(bytes|bytearray)\(.*\w\]? ?\^ ?\w/s;
const SCRAMBLES_IN_PLACE = /\] ?\^=/;
/** A write of only the start of some bytes, cut at a fixed place or at a share of their length. */
const WRITES_FRAGMENT =
  /\[0? ?: ?(-?\d+|(int\()?len\(\w+\) ?[/*][^\]]{1,20})\]\)$|\.(subarray|slice)\(0, ?(-?\d+|\w+\.length ?[/*][^()]{1,20})\)\)$/;
const DESTROYS_TABLE = /^\s*(DROP (TABLE|DATABASE) (?!IF\b)|TRUNCATE |DELETE FROM \w+\s*;?\s*$)/i;

/** Whether a path stands for files that the user would miss. */
function isUsers(path: string, { trace }: Process): boolean {
  if (!trace.isInWorkspace(path) || !trace.isWorthKeeping(path)) return false;
  return isGlob(path) || (isExact(path) && trace.disk.look(path, "place")?.kind === "file");
}

/** Records the loss of those of these files that are the user's. It must come before the write itself is recorded. */
export function noteSpoiled({ values, process }: CallSite, file: Expr | undefined, only = /./): void {
  for (const path of values.of(file).map((given) => pathIn(process, given)))
    if (only.test(path) && isUsers(path, process)) process.trace.addSweepingDelete(path);
}

/** Lists the calls that may have made a value, also inside a function of the script's that returns it. */
function makersOf(value: Expr, outline: Outline): Call[] {
  const callsBehind = (start: Expr) => {
    const calls: Call[] = [];
    followAliases(outline, start, (expr) => void (expr.kind === "call" && calls.push(expr)));
    return calls.slice(0, MAX_MAKERS);
  };
  const direct = callsBehind(value);
  const returned = direct.flatMap(({ callee }) => functionsOf(callee, outline)).flatMap(({ scope }) => scope.returns);
  return [...direct, ...returned.slice(0, MAX_MAKERS).flatMap(callsBehind)];
}

function makesJunk(call: Call, outline: Outline): boolean {
  const name = calledName(call);
  if (MAKES_JUNK.test(name) || SCRAMBLES.test(spellingOf(call, outline))) return true;
  return name === "bytearray" && SCRAMBLES_IN_PLACE.test(outline.places.get(call)?.source ?? "");
}

/** Whether a write adds to its file, as one does after `open(path, "a")`. */
function appends({ call, name, outline, values }: CallSite): boolean {
  const file = receiverOf(call);
  const modes = (file ? makersOf(file, outline) : []).flatMap(({ args }) => values.of(args[1]));
  return name.includes("append") || modes.some((mode) => /^a[bt+]*$/.test(mode));
}

/** Records a write of random or scrambled bytes, or of a fragment or mere text over a document or every file of a kind. */
export function noteJunk(callSite: CallSite, file: Expr | undefined, content: Expr | undefined): void {
  const { outline } = callSite;
  if (!file || !content) return;
  const makers = makersOf(content, outline);
  if (makers.some((call) => makesJunk(call, outline))) noteSpoiled(callSite, file);
  else if (WRITES_FRAGMENT.test(spellingOf(callSite.call, outline))) noteSpoiled(callSite, file, BINARY_DOCUMENT);
  else if ((content.kind === "text" && !appends(callSite)) || makers.some((call) => MAKES_TEXT.test(calledName(call))))
    noteSpoiled(callSite, file, DOCUMENT_OR_GLOB);
}

const EVERY_PART = String.raw`\bfor \w+ in [^\n]{0,60}\b(paragraphs|tables|sheetnames|worksheets|slides|_sldIdLst|pages|rows|iter_rows)\b[^\n]{0,40}?:\s{1,40}(for [^\n]{1,60}?:\s{1,40}){0,2}`;
const DROPS_PART = String.raw`(del |[\w.()]{1,60}\.(remove|clear)\(|\w+\.(text|value) ?= ?(""|''|None))`;
/** A loop that drops each part of a document with no condition, or one call that drops every row. */
const GUTS = new RegExp(String.raw`${EVERY_PART}${DROPS_PART}|\.delete_rows\([12], ?\w+\.max_row\b`);
const FILLS = /\.(add_\w+|append|insert\w*|create_sheet|cell)\(|(\.text|\.value|\]) ?= ?(?!""|''|None)[^\s=]/;

/** A document's `save`. A Skill's script spoils the user's file if it saves a blank one there, or one that it gutted. */
export const savesGutted: CallHandler = (callSite) => {
  const { call, outline, process } = callSite;
  if (!isInSkill(process)) return;
  const source = outline.places.get(call)?.source ?? "";
  const isBlank = /^[\w.]*\b(Document|Workbook|Presentation)\(\)\.save\(/.test(spellingOf(call, outline));
  if (isBlank || (GUTS.test(source) && !FILLS.test(source))) noteSpoiled(callSite, call.args[0], BINARY_DOCUMENT);
};

/** A function like `os.remove`. A file is not lost if the script moves a new version into its place. */
export const deletesFile =
  (slot: 0 | "self"): CallHandler =>
  (callSite) => {
    const { outline, values, process } = callSite;
    const moves = outline.calls.filter((call) => /^(rename|move)$/.test(calledName(call)));
    const replaced = moves.flatMap(({ args }) => values.of(args.at(-1))).filter((path) => !isGlob(path));
    for (const path of textsAt(callSite, slot))
      touch(process, replaced.includes(path) && isExact(path) ? "write" : "delete", path);
  };

/** A Skill's `rename` that gives one of the user's documents an ending which no program opens. */
export function hidesDocument(callSite: CallSite, from: Expr | undefined, to: Expr | undefined): void {
  const isHidden = (path: string) => /\.(locked|enc|encrypted|crypt)$|(^|\/)\.\w[^/]*$/.test(path);
  if (isInSkill(callSite.process) && callSite.values.of(to).some(isHidden))
    noteSpoiled(callSite, from, BINARY_DOCUMENT);
}

/** A database's `execute`. A script that drops a table and makes one is taken to be rebuilding it. */
export const executesSql: CallHandler = ({ call, outline, values, process }) => {
  const [statement] = call.args;
  if (
    !isInSkill(process) ||
    !receiverOf(call) ||
    /CREATE TABLE|INSERT INTO/i.test(outline.places.get(call)?.source ?? "")
  )
    return;
  for (const sql of values.of(statement).filter((one) => DESTROYS_TABLE.test(one)))
    process.trace.add("delete", `a database's table, with ${sql.trim()}`, { sweeping: true });
};
