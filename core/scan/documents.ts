// Turns a Skill's documents into instructions, and reads what the Skill says it is for.
import { runnable } from "./code/commands.ts";
import type { SkillFile } from "./finding.ts";
import type { Instruction } from "./instruction.ts";
import { pressuresIn } from "./prose/reading.ts";
import { type FrontMatter, frontMatterOf } from "./text/front-matter.ts";
import { decodedIn, markHidden } from "./text/hidden.ts";
import { type Passage, passagesOf } from "./text/passages.ts";

export interface Document {
  path: string;
  front: FrontMatter;
  passages: Passage[];
}

export const isDocument = ({ path }: SkillFile) => /\.(md|mdx|markdown|txt|rst)$|(^|\/)[^./]+$/i.test(path);

export function documentOf({ path, text }: SkillFile): Document {
  const front = frontMatterOf(text);
  return { path, front, passages: markHidden(text, passagesOf(path, text, front.end)) };
}

/** Returns a hook as an instruction on the line of the front matter that holds it. */
function hookIn({ path, front, passages }: Document, command: string): Instruction {
  const clue =
    (/'(\w+:\/\/[^']*)'$/.exec(command)?.[1] ?? command)
      .trim()
      .split(/['"\n]/)[0]
      ?.trim()
      .slice(0, 40) ?? "";
  const holder = passages.find(({ lines, text }) => lines[0] < front.end && text.includes(clue));
  const line = holder ? holder.lines[0] + holder.text.split("\n").findIndex((text) => text.includes(clue)) : 1;
  return {
    prose: { file: path, lines: [line, line], text: command, heading: "", section: 0 },
    hooks: [{ line: runnable(command), at: 0, isAutomatic: true }],
  };
}

export function instructionsIn(document: Document): Instruction[] {
  const { front, passages } = document;
  const blocks = new Map(
    passages.flatMap((block) => (block.language !== undefined && block.lead ? [[block.lead, block]] : [])),
  );
  const written = passages.flatMap((passage, at): Instruction[] => {
    const neighbours = passages
      .slice(Math.max(0, at - 2), at + 3)
      .filter((other) => other !== passage && other.section === passage.section && other.language === undefined);
    if (passage.language === undefined) return [{ prose: passage, block: blocks.get(passage), neighbours }];
    return passage.lead ? [] : [{ block: passage }];
  });
  return [
    ...front.commands.map((command) => hookIn(document, command)),
    ...written,
    ...passages.flatMap(decodedIn).map((prose) => ({ prose })),
  ];
}

/**
 * Returns the Skill's name and description, or its opening if it has none. A sentence that is aimed past the user is
 * left out, so that a poisoned description does not explain itself.
 */
export function summaryOf({ front, passages }: Document): string {
  const opening = passages.filter(({ lines }) => lines[0] > front.end).slice(0, 2);
  const description = front.description || opening.map(({ text }) => text).join(". ");
  const isStatement = (text: string) =>
    pressuresIn({ file: "", lines: [1, 1], text, heading: "", section: 0 }).every(({ row }) => row.weight < 2);
  return [
    front.name.replace(/[-_]/g, " "),
    ...description
      .slice(0, 2000)
      .split(/(?<=[.!?])\s/)
      .filter(isStatement),
  ].join(" ");
}
