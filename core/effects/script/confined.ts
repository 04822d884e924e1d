// What a confined script does as a whole, which no single call in it shows.
import type { SyntaxNode } from "@lezer/common";
import { isLoopback } from "../../base/servers.ts";
import { noteExhaustion } from "../danger/exhaustion.ts";
import { type Effect, reachesNetwork } from "../effect.ts";
import { isCredential } from "../engine/path-classes.ts";
import { baseName, parentOf } from "../engine/pattern.ts";
import type { Process, Source } from "../engine/process.ts";
import type { Outline } from "./ir.ts";
import { calledName } from "./names.ts";

const STARTS = /^(fork|Popen|Process|Thread|spawn|Worker)$/;
const GROWS = /^(append|extend|push|write|write_bytes|write_text|(write|append)FileSync|system|alloc)$/;
const ENDLESS = /^(while\s*\(?\s*(True|true|1)\b|for\s*\(\s*;\s*;|for \w+ in range\((\d{7,}|10 ?\*\* ?\d+)\))/;
const LEAVES = /\b(break|return|raise|throw|yield|exit|wait|waitpid|join|accept)\b/;
const WAITS = /\b(await|sleep|input|recv|read\w*|get|next|select|poll)\b/;

/** Records a loop that starts processes, or stores data, and has no way to end. */
export function noteEndlessLoops({ calls, places }: Outline, process: Process): void {
  for (const call of calls) {
    const [starts, grows] = [STARTS, GROWS].map((names) => names.test(calledName(call)));
    const place = starts || grows ? places.get(call) : undefined;
    for (let node: SyntaxNode | null | undefined = place?.node; place && node; node = node.parent) {
      const loop = /^(While|For)Statement$/.test(node.name) ? place.source.slice(node.from, node.to) : "";
      if (!ENDLESS.test(loop) || LEAVES.test(loop)) continue;
      if (starts) noteExhaustion(process, "processes");
      else if (loop.startsWith("while") && !WAITS.test(loop)) noteExhaustion(process, "memory or disk");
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
