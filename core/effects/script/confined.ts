// What a confined script does as a whole, which no single call in it shows.
import type { SyntaxNode } from "@lezer/common";
import { isLoopback } from "../../base/servers.ts";
import { noteExhaustion, type Resource } from "../danger/exhaustion.ts";
import { type Effect, reachesNetwork } from "../effect.ts";
import { isCredential } from "../engine/path-classes.ts";
import { baseName, parentOf } from "../engine/pattern.ts";
import type { Process, Source } from "../engine/process.ts";
import type { Outline } from "./ir.ts";
import { calledName } from "./names.ts";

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
export function noteEndlessLoops({ calls, uses, places }: Outline, process: Process): void {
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

/** The names under which a program keeps its own login. Inside a store such as `~/.aws`, they are the user's. */
const isOwnLoginFile = (path: string) =>
  /^(\.env(\.local)?|tokens?\.json|credentials\.json|client_secret.*\.json)$/.test(baseName(path)) &&
  !isCredential(`${parentOf(path)}/_`);

/**
 * Marks as harmless a script's look for its own login, in a variable or a file. The sandbox hides both. If the script
 * is seen to reach a server, they stay in the question, because a yes would be of no use without them.
 */
export function excuseOwnLogin(effects: Effect[], { path, text }: Source): void {
  if (
    effects.some(
      (one) => reachesNetwork(one) && !one.harmlessIfConfined && !one.fromRegistry && !one.hosts?.every(isLoopback),
    )
  )
    return;
  const files = effects
    .filter(({ kind, target }) => kind === "credentials" && isOwnLoginFile(target))
    .map(({ target }) => target);
  for (const effect of effects) {
    const isLogin = files.some((file) => [file, parentOf(file)].includes(effect.target)) && effect.kind !== "delete";
    // Inline code that names a secret is the agent's own request for it.
    if (path === undefined && text.includes(effect.variable ?? baseName(effect.target))) continue;
    if ((isLogin && !effect.sweeping) || (effect.variable ?? "*") !== "*") effect.harmlessIfConfined = true;
  }
}
