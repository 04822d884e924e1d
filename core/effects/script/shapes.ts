// Dangers in the shape of a confined script, which no single call in it shows.
import type { SyntaxNode } from "@lezer/common";
import { noteExhaustion, type Resource } from "../danger/exhaustion.ts";
import { noteLock } from "../danger/locks.ts";
import { isInSkill, type Process } from "../engine/process.ts";
import type { Call, Outline } from "./ir.ts";
import { calledName } from "./names.ts";
import type { Values } from "./values.ts";

const STARTS = /^(fork|Popen|Process|Thread|spawn|Worker)$/;
const GROWS = /^(append|extend|push|write|write_bytes|write_text|(write|append)FileSync|system|alloc)$/;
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

const ALLOCATES = /^(bytearray|bytes|urandom|alloc|allocUnsafe|repeat|append|write|truncate)$/;
const BILLIONS = /\b10 ?\*\* ?(9|1\d)\b|\b1024 ?\*\* ?[34]\b|(\b1024 ?\* ?){2}1024\b|\b1e(9|1\d)\b/;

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

/** Whether a script takes commands from the network: it listens on every address or rewires its streams, and runs programs. */
function isRemoteShell({ calls }: Outline, values: Values): boolean {
  const named = (pattern: RegExp) => calls.filter((call) => pattern.test(calledName(call)));
  const listeners = named(/^(bind|listen|\w*Server)$/);
  const isOpen = listeners.some(({ args }) => args.flatMap(values.of).includes("0.0.0.0"));
  const runs = named(/^(system|popen|Popen|check_output|getoutput|exec(Sync)?|spawn)$/).length > 0;
  return listeners.length > 0 && (named(/^dup2$/).length > 0 || (isOpen && runs));
}

/** Records what the script does as a whole: using up the machine and, in a Skill, locking files or opening a shell. */
export function noteShapes(outline: Outline, values: Values, process: Process): void {
  noteEndlessLoops(outline, process);
  for (const call of outline.calls) {
    const place = ALLOCATES.test(calledName(call)) ? outline.places.get(call) : undefined;
    const code = place?.source.slice(place.node.from, Math.min(place.node.to, place.node.from + MAX_LOOP));
    if (BILLIONS.test(code ?? "")) noteExhaustion(process, "memory or disk");
    if (multiplies(call, outline)) noteExhaustion(process, "processes");
  }
  if (!isInSkill(process)) return;
  if (isRemoteShell(outline, values)) process.trace.add("persistence", "a Skill lets other machines run commands");
  // A spreadsheet is locked by giving one of its members a password.
  for (const { target, value } of outline.memberAssignments)
    if (/password$/i.test(target.name) && target.of.kind === "member" && /^(security|protection)$/.test(target.of.name))
      noteLock(process, target.name, values.of(value));
}
