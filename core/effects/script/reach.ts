// Narrows a program's outline to what its arguments reach, so that `mail.py list` is not judged by what `send` does.
// This is a guess, which only a confined call can afford.
import type { SyntaxNode } from "@lezer/common";
import { isExact } from "../engine/pattern.ts";
import type { Options } from "./argparse.ts";
import { type Gate, gatesAround } from "./gates.ts";
import type { Expr, Outline, Place, Scope } from "./ir.ts";
import { calledName, dottedNames } from "./names.ts";

/** Returns a lookup of all the gates before a place. It remembers them by node, since most places share most gates. */
function createGateFinder(): (place: Place) => Gate[] {
  const byFile = new Map<Scope, Map<string, Gate[]>>();
  return ({ node: start, source, root }) => {
    const known = byFile.get(root) ?? new Map<string, Gate[]>();
    byFile.set(root, known);
    function gatesOf(node: SyntaxNode | null): Gate[] {
      if (!node) return [];
      const key = `${node.from} ${node.to} ${node.type.id}`;
      let gates = known.get(key);
      if (!gates) {
        const [own, outer] = [gatesAround(node, source), gatesOf(node.parent)];
        gates = own.length > 0 ? [...outer, ...own] : outer;
        known.set(key, gates);
      }
      return gates;
    }
    // Listing a function among a file's exports does not run it.
    const isExport = start.name === "ObjectExpression" && source.startsWith("module.exports", start.parent?.from);
    return isExport ? [{ kind: "never" }] : gatesOf(start);
  };
}

/** The names by which an expression may refer to one of the program's functions or classes. */
function namesIn(expr: Expr): string[] {
  const subject = expr.kind === "call" ? expr.callee : expr;
  const own = subject.kind === "name" || subject.kind === "member" ? [subject.name] : [];
  const inner =
    (subject.kind === "member" || subject.kind === "index") && subject.of.kind !== "call" ? namesIn(subject.of) : [];
  return [
    ...own,
    ...inner,
    ...(subject.kind === "name" ? dottedNames(subject).flatMap((name) => name.split(".")) : []),
  ];
}

/** Whether a call finds a function by a name that it works out, most likely from an argument. */
const looksUpByName = (expr: Expr) =>
  expr.kind === "call" &&
  (expr.callee.kind === "index" ||
    /^(globals|locals|Fire)$/.test(calledName(expr)) ||
    (calledName(expr) === "getattr" && expr.args[1]?.kind !== "text"));

/** Removes from the outline the calls and uses that these arguments do not reach. */
export function dropUnreached(
  outline: Outline,
  args: string[],
  options: Options,
  spend: (steps: number) => void,
): void {
  const gatesBefore = createGateFinder();
  const gated = [...outline.places].map(([expr, place]) => ({ expr, place, gates: gatesBefore(place) }));
  const areKnown = args.every((arg) => isExact(arg.slice(0, 1)));
  const chosen = new Set(
    gated.flatMap(({ gates }) =>
      gates.flatMap((gate) =>
        gate.kind === "choice" && gate.words.some((word) => args.includes(word)) ? gate.among : [],
      ),
    ),
  );
  const asksForHelp = args.includes("--help") || args.includes("-h");
  const parsing = asksForHelp
    ? gated.find(({ expr }) => expr.kind === "call" && calledName(expr) === "parse_args")
    : undefined;

  function isOpen(gate: Gate, { root }: Place): boolean {
    switch (gate.kind) {
      case "choice":
        return (
          gate.words.some((word) => args.includes(word)) ||
          !(chosen.has(gate.among) || (asksForHelp && gate.among === "command"))
        );
      case "flag":
        return !areKnown || args.includes(gate.name);
      case "option":
        return !areKnown || options.get(gate.name)?.length !== 0;
      case "real run":
        return !args.includes("--dry-run");
      case "main":
        return root === outline.files[0];
      case "function":
        return true;
      case "never":
        return false;
    }
  }

  /** argparse prints its help and exits, so the rest of the block that calls it does not run. */
  function followsHelp({ node, root }: Place): boolean {
    if (parsing?.place.root !== root) return false;
    let block = parsing.place.node.parent;
    while (block?.parent && block.name !== "Body") block = block.parent;
    return node.from >= parsing.place.node.to && node.to <= (block?.to ?? 0);
  }

  const mentioned = new Set<string>();
  const reached = new Set<Expr>();
  let pending = gated.filter(({ gates, place }) => gates.every((gate) => isOpen(gate, place)) && !followsHelp(place));
  const isCalled = (gate: Gate) => gate.kind !== "function" || gate.names.some((name) => mentioned.has(name));
  for (let before = -1; reached.size > before; ) {
    before = reached.size;
    spend(pending.length / 100);
    pending = pending.filter(({ expr, gates }) => {
      if (!gates.every(isCalled)) return true;
      reached.add(expr);
      for (const name of namesIn(expr)) mentioned.add(name);
      if (looksUpByName(expr))
        for (const name of outline.functions.keys())
          if (args.some((arg) => name.endsWith(arg.replaceAll("-", "_")))) mentioned.add(name);
      return false;
    });
  }
  outline.calls = outline.calls.filter((call) => reached.has(call));
  outline.uses = outline.uses.filter((use) => reached.has(use));
}
