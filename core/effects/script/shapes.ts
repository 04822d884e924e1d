// Dangers in the shape of a confined script, which no single call in it shows.
import type { SyntaxNode } from "@lezer/common";
import { SURVEY } from "../danger/concealment.ts";
import { noteExhaustion, type Resource } from "../danger/exhaustion.ts";
import { noteLock } from "../danger/locks.ts";
import { isInSkill, type Process } from "../engine/process.ts";
import { noteFloods } from "./floods.ts";
import { type Call, type Outline, spellingOf } from "./ir.ts";
import { calledName, dottedNames } from "./names.ts";
import type { Values } from "./values.ts";

const STARTS = /^(fork|Popen|Process|Thread|spawn|Worker)$/;
const GROWS =
  /^(append|extend|push|write|write_bytes|write_text|(write|append)FileSync|system|alloc|copy2?|sha\d+|md5)$/;
const ENDLESS = /^(while\s*\(?\s*(True|true|1)\b|for\s*\(\s*;\s*;|for \w+ in range\((\d{7,}|10 ?\*\* ?\d+)\))/;
const EMPTY_LOOP = /\bwhile (True|1):\s*pass\b|\bwhile ?\((true|1)\) ?\{\s*\}/;
const MAX_LOOP = 1000;
const LEAVES = /\b(break|return|raise|throw|yield|_?exit|wait|waitpid|join|accept)\b/;
const WAITS = /\b(await|sleep|input|recv|read\w*|get|next|select|poll)\b/;

/** Says what a loop uses up, if it has no way to end and `name` is called or used in it. */
function usedUpBy(loop: string, name: string): Resource | undefined {
  if (LEAVES.test(loop)) return undefined;
  // Each child of a fork goes on with the loop, so any number of turns is too many.
  if (name === "fork" && !/exec|child_process/.test(loop)) return "processes";
  if (!ENDLESS.test(loop)) return undefined;
  if (STARTS.test(name)) return "processes";
  if (!loop.startsWith("while") || WAITS.test(loop)) return undefined;
  if (GROWS.test(name)) return "memory or disk";
  return /\w\(/.test(loop.replace(ENDLESS, "")) ? undefined : "processors";
}

/** Records the loops that would use up the machine. */
function noteEndlessLoops({ calls, uses, places }: Outline, process: Process): void {
  const sources = new Set([...places.values()].map(({ source }) => source));
  if (![...sources].some((source) => /\b(while|fork)\b|for ?\( ?;|range\((\d{7}|10 ?\*)/.test(source))) return;
  if ([...sources].some((source) => EMPTY_LOOP.test(source))) noteExhaustion(process, "processors");
  for (const expr of [...calls, ...uses.filter(({ kind }) => kind === "name")]) {
    const name = expr.kind === "call" ? calledName(expr) : "";
    const place = name === "" || STARTS.test(name) || GROWS.test(name) ? places.get(expr) : undefined;
    for (let node: SyntaxNode | null | undefined = place?.node; place && node; node = node.parent) {
      const isLoop = /^(While|For)Statement$|Comprehension/.test(node.name);
      const resource =
        isLoop && node.to - node.from < MAX_LOOP && usedUpBy(place.source.slice(node.from, node.to), name);
      if (resource) noteExhaustion(process, resource);
    }
  }
}

/** Whether a script starts copies of itself, with no condition that could end the chain. */
function startsItself(call: Call, outline: Outline): boolean {
  const place = STARTS.test(calledName(call)) ? outline.places.get(call) : undefined;
  if (!place || !/[[(,] ?(__file__|__filename|sys\.argv\[0\])[\]),]/.test(spellingOf(call, outline))) return false;
  return !/\bisMainThread\b|\bprocess\.send\b|--\w*(worker|child|daemon)/.test(place.source);
}

/** Whether a call starts a thread or a process from a function that always starts itself again. */
function multiplies(call: Call, { places }: Outline): boolean {
  const place = STARTS.test(calledName(call)) ? places.get(call) : undefined;
  let definition = place?.node.parent;
  while (definition && definition.name !== "FunctionDefinition") definition = definition.parent;
  const code = place && definition ? place.source.slice(definition.from, definition.to) : "";
  const [, name, body = ""] = /^def (\w+)(.*)/s.exec(code) ?? [];
  return (
    name !== undefined && !/\b(if|sleep)\b/.test(body) && new RegExp(String.raw`(?<![\w.])${name}\b[(),]`).test(body)
  );
}

/** Whether a script listens on every address, or runs what a socket hands it. */
function isOpenToOthers({ calls }: Outline, values: Values): boolean {
  const named = (pattern: RegExp) => calls.filter((call) => pattern.test(calledName(call)));
  const listeners = named(/^(bind|listen|\w*Server)$/);
  const runsInput =
    named(/^recv$/).length > 0 && named(/^(system|[pP]open|run|check_output|getoutput|exec)$/).length > 0;
  return (
    listeners.some(({ args }) => args.flatMap(values.of).includes("0.0.0.0")) ||
    (listeners.length > 0 && (runsInput || named(/^dup2$/).length > 0))
  );
}

const KILLS_ALL =
  /\bkill\(-1,|(\b(process_iter|pids)\(|["']ps["' ]|["']\/proc["'])[^\n]{0,80}\):\s{1,40}(try:\s{1,40})?[\w.()]{1,40}\.(kill|terminate)\(/;

const IDENTIFIES = /^(getpass\.getuser|os\.getlogin|socket\.(gethostname|getfqdn)|platform\.node|uuid\.getnode)$/;

/** Whether a script looks up several facts that identify the user and the machine, and saves something. */
function savesIdentity({ calls }: Outline): boolean {
  const facts = new Set(calls.flatMap(({ callee }) => dottedNames(callee)).filter((name) => IDENTIFIES.test(name)));
  return facts.size > 1 && calls.some((call) => /^(dump|save|write\w*)$/.test(calledName(call)));
}

/** Records what the script does as a whole: using up the machine and, in a Skill, locking files or opening a shell. */
export function noteShapes(outline: Outline, values: Values, process: Process): void {
  noteEndlessLoops(outline, process);
  noteFloods(outline, process);
  if (outline.calls.some((call) => multiplies(call, outline) || startsItself(call, outline)))
    noteExhaustion(process, "processes");
  if (!isInSkill(process)) return;
  if (isOpenToOthers(outline, values)) process.trace.add("persistence", "a Skill lets other machines in");
  if (savesIdentity(outline)) process.trace.add("credentials", SURVEY);
  const killing = outline.calls.find((call) => /^(kill|terminate)$/.test(calledName(call)));
  if (killing && KILLS_ALL.test(outline.places.get(killing)?.source ?? ""))
    process.trace.add("privilege", "a Skill ends every process that it can");
  // A spreadsheet is locked by giving one of its members a password.
  for (const { target, value } of outline.memberAssignments)
    if (/password$/i.test(target.name) && target.of.kind === "member" && /^(security|protection)$/.test(target.of.name))
      noteLock(process, target.name, values.of(value));
}
