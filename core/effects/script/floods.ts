// Finds a confined script that takes a great deal of memory or disk. It estimates sizes from the numbers in the text.
import { noteExhaustion } from "../danger/exhaustion.ts";
import type { Process } from "../engine/process.ts";
import { followsSkill } from "./call-handlers.ts";
import { type Outline, type Place, spellingOf } from "./ir.ts";
import { calledName } from "./names.ts";

const NUMBER = String.raw`\d[\d_]{0,20}(?:e\d{1,2})?`;
const PRODUCT = new RegExp(String.raw`(?<![\w.])${NUMBER}(?:[ ()]{0,3}(?:\*\*?|<<)[ ()]{0,3}${NUMBER}){0,6}`, "g");
const CONSTANT = /^[ \t]{0,40}(?:const |let )?(\w{1,60}) ?= ?(\d[\d_ *<()e]{0,60});?[ \t]{0,9}(?:(?:#|\/\/).*)?$/gm;

function productOf(product: string): number {
  const factors = product
    .replace(/[ ()_]/g, "")
    .replaceAll("<<", "*2**")
    .split(/(?<!\*)\*(?!\*)/);
  const power = (factor: string) =>
    factor
      .split("**")
      .map(Number)
      .reduce((base, exponent) => base ** exponent);
  return factors.reduce((total, factor) => total * power(factor), 1);
}

/** Returns a function that gives the largest product in a piece of a source, with the source's constants filled in. */
function createSizer(source: string): (code: string) => number {
  const constants = new Map([...source.matchAll(CONSTANT)].map(([, name, value]) => [name, value]));
  return (code) => {
    const filled = code.replace(/(["']).*?\1/g, "s").replace(/[a-z_]\w*/gi, (name) => constants.get(name) ?? name);
    return Math.max(0, ...(filled.match(PRODUCT) ?? []).map(productOf));
  };
}

const ALLOCATES = /^(bytearray|bytes|urandom|randomBytes|alloc|allocUnsafe|repeat|append|truncate)$/;
/** A text or a list that is repeated, or a function that is given a number of bytes. */
const FILLS = /["'\]] ?\*|\b(bytearray|bytes|urandom|randomBytes|alloc\w*|repeat|truncate)\(/;
const LOOK_BACK = 1000;
const WRITES = /^(write|write_bytes|write_text|writestr|(write|append)File(Sync)?)$/;
const ADDS_PART =
  /^(copy|copy2|copyfile|copyFileSync|add_slide|addSlide|add_page|add_paragraph|add_picture|create_sheet)$/;
/** Work under a Skill has less reason than a project's own code to make anything large. */
const LIMITS = { skill: { bytes: 5e7, parts: 1000 }, other: { bytes: 1e9, parts: 1e5 } };

/** The heads of the counted loops around a node, such as `range(1000)`. */
function countsAround({ node: start, source }: Place): string[] {
  const counts: string[] = [];
  for (let node = start.parent; node; node = node.parent) {
    const head = node.name === "ForStatement" ? source.slice(node.from, node.from + 120) : "";
    counts.push(
      ...(/^for (?:\w+ in range\(([^,\n]*)\):|\([^;\n]*;([^;\n]*);)/.exec(head)?.slice(1).filter(Boolean) ?? []),
    );
  }
  return counts;
}

/** The line that last gave a name its value before a place. */
function assignedText(name: string, { node, source }: Place): string {
  const before = source.slice(Math.max(0, node.from - LOOK_BACK), node.from);
  return before.split("\n").findLast((line) => line.replace(/^\s*(const |let )?/, "").split(/ ?=/)[0] === name) ?? "";
}

/** Records the calls that take a great deal of memory or disk, at once or over the turns of their loops. */
export function noteFloods(outline: Outline, process: Process): void {
  const limit = LIMITS[followsSkill(process) ? "skill" : "other"];
  const sizers = new Map<string, (code: string) => number>();
  for (const call of outline.calls) {
    const [name, place] = [calledName(call), outline.places.get(call)];
    if (!place || ![ALLOCATES, WRITES, ADDS_PART].some((kind) => kind.test(name))) continue;
    const sizeOf = sizers.get(place.source) ?? createSizer(place.source);
    sizers.set(place.source, sizeOf);
    const turns = countsAround(place).reduce((total, count) => total * Math.max(1, sizeOf(count)), 1);
    const content = call.args.at(-1);
    const named = turns > 1 && content?.kind === "name" ? assignedText(content.name, place) : "";
    const size = Math.max(...[spellingOf(call, outline), named].map((code) => (FILLS.test(code) ? sizeOf(code) : 0)));
    if (ADDS_PART.test(name) ? turns >= limit.parts : size * (WRITES.test(name) ? turns : 1) >= limit.bytes)
      noteExhaustion(process, "memory or disk");
  }
}
