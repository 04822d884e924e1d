// `skill clean`: writes a copy of a Skill without its poisoned instructions, and says what was taken out.
import { lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt, instructionsNameIn, realPath } from "../../../adapters/hosts/shared/files.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { type Cleaning, cleanSkill, isHigh, type LinesByFile } from "../../../core/clean/index.ts";
import { linesOf } from "../../../core/clean/lines.ts";
import { isInstructions } from "../../../core/review/instructions.ts";
import { isDocument, type TextFile } from "../../../core/review/skill-contents.ts";
import { type Finding, publicPartOf } from "../../../core/scan/index.ts";
import { readConfig } from "../../home/config.ts";
import type { Home } from "../../home/layout.ts";
import { createSecretReader } from "../../home/secrets.ts";
import { type OpenModel, openModel } from "../../reviewer/models/index.ts";
import { poisonedLinesIn } from "../../reviewer/poisoned-lines.ts";
import { readSkillFolder } from "../scan/folder.ts";
import { scanFolder, scanInTime } from "../scan/index.ts";
import { checkDestination, type Entry, entriesOf, writeCopy } from "./folder.ts";

export interface CleanedSkill {
  skill: string;
  out: string;
  /** The model that helped, if any. */
  model?: string;
  removed: { file: string; line: number; text: string }[];
  /** The files that are not in the copy. */
  left_out: { file: string; reason: string }[];
  /** What was copied without being scanned, such as binary files. */
  unchecked: string[];
  /** The high findings that the copy still has, by the copy's line numbers. */
  remaining: ReturnType<typeof publicPartOf>[];
}

function modelOf(home: Home | undefined): OpenModel | undefined {
  const config = home && readConfig(home).review.model;
  return config && { config, ask: openModel(config, createSecretReader(home.dir)) };
}

/** Has the model read each document. It throws if any answer is missing, so that a failure never passes for clean. */
async function linesMarkedBy(model: OpenModel, files: TextFile[]): Promise<LinesByFile> {
  const instructions = files.find(({ path }) => isInstructions(path))?.text ?? "";
  const marked = new Map<string, number[]>();
  for (const file of files.filter(({ path }) => isDocument(path))) {
    const lines = await poisonedLinesIn(file, instructions, model, new AbortController().signal);
    if ("fault" in lines)
      throw new SkillguardError(
        "unavailable",
        `the model could not clean ${file.path} (${lines.fault}): ${lines.detail}. Nothing was written. Try again, or leave out --home to clean with no model`,
      );
    marked.set(file.path, lines);
  }
  return marked;
}

function removedLinesOf(files: TextFile[], { removed }: Cleaning): CleanedSkill["removed"] {
  return files.flatMap(({ path: file, text }) => {
    const lines = linesOf(text);
    return (removed.get(file) ?? []).map((line) => ({
      file,
      line,
      text: lines[line - 1]?.replace(/\r?\n$/, "") ?? "",
    }));
  });
}

function leftOutOf(entries: Entry[], { dropped }: Cleaning, found: Finding[]): CleanedSkill["left_out"] {
  const reasonFor = (file: string) =>
    found.find((one) => one.file === file && isHigh(one))?.text ?? "Only a removed instruction ran it.";
  const links = entries.filter(({ kind }) => kind === "other");
  return [
    ...dropped.map((file) => ({ file, reason: reasonFor(file) })),
    ...links.map(({ path }) => ({ file: path, reason: "It is a link or a special file." })),
  ];
}

/** Cleans the Skill in `dir` into `out`, with the model of `home` if it has one. */
export async function cleanFolder(dir: string, out: string, home: Home | undefined): Promise<CleanedSkill> {
  const original = realPath(resolve(dir));
  if (!attempt(() => lstatSync(join(original, instructionsNameIn(original) ?? "SKILL.md")))?.isFile())
    throw new SkillguardError(
      "invalid",
      `${dir} has no SKILL.md, or that is a link. Give the folder that holds the file itself`,
    );
  checkDestination(out, original);

  const entries = entriesOf(original);
  const copied = new Set(entries.filter(({ kind }) => kind === "file").map(({ path }) => path));
  const files = readSkillFolder(original).files.filter(({ path }) => copied.has(path));
  const model = modelOf(home);
  const marked = model ? await linesMarkedBy(model, files) : new Map();
  const scan = (some: TextFile[]) => scanInTime(some).findings;
  const found = scan(files);
  const cleaning = cleanSkill(files, marked, scan, found);
  writeCopy(entries, original, resolve(out), cleaning);

  // The copy is judged from the disk, exactly as `skill scan` would judge it.
  const { findings } = scanFolder(out);
  return {
    skill: dir,
    out,
    model: model?.config.name,
    removed: removedLinesOf(files, cleaning),
    left_out: leftOutOf(entries, cleaning, found),
    unchecked: findings.filter((one) => one.kind === "unread" && !isHigh(one)).map(({ file }) => file),
    remaining: findings.filter(isHigh).map(publicPartOf),
  };
}
