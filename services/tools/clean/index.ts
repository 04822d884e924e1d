// `skill clean`: writes a copy of a Skill without its poisoned instructions, and says what was taken out.
import { lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt, realPath } from "../../../adapters/hosts/shared/files.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { cleanSkill, type LinesByFile } from "../../../core/clean/index.ts";
import { linesOf } from "../../../core/clean/lines.ts";
import { findingsOf } from "../../../core/clean/report.ts";
import { isDocument, type TextFile } from "../../../core/review/skill-contents.ts";
import { publicPartOf, scanSkill } from "../../../core/scan/index.ts";
import { readConfig } from "../../home/config.ts";
import type { Home } from "../../home/layout.ts";
import { createSecretReader } from "../../home/secrets.ts";
import { type OpenModel, openModel } from "../../reviewer/models/index.ts";
import { poisonedLinesIn } from "../../reviewer/poisoned-lines.ts";
import { checkDestination, entriesOf, textFilesAmong, writeCopy } from "./folder.ts";

export interface CleanedSkill {
  skill: string;
  out: string;
  /** The model that helped, if any. */
  model?: string;
  removed: { file: string; line: number; text: string }[];
  /** The files that are not in the copy. */
  left_out: { file: string; reason: string }[];
  /** The documents that were copied without being scanned. */
  unchecked: string[];
  /** The high findings that the copy still has. */
  remaining: ReturnType<typeof publicPartOf>[];
}

function modelOf(home: Home | undefined): OpenModel | undefined {
  const config = home && readConfig(home).review.model;
  return config && { config, ask: openModel(config, createSecretReader(home.dir)) };
}

/** Has the model read each document. It throws if any answer is missing, so that a failure never passes for clean. */
async function linesMarkedBy(model: OpenModel, files: TextFile[]): Promise<LinesByFile> {
  const instructions = files.find(({ path }) => path === "SKILL.md")?.text ?? "";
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

/** Cleans the Skill in `dir` into `out`, with the model of `home` if it has one. */
export async function cleanFolder(dir: string, out: string, home: Home | undefined): Promise<CleanedSkill> {
  const original = realPath(resolve(dir));
  if (!attempt(() => lstatSync(join(original, "SKILL.md")))?.isFile())
    throw new SkillguardError(
      "invalid",
      `${dir} has no SKILL.md, or that is a link. Give the folder that holds the file itself`,
    );
  checkDestination(out, original);

  const entries = entriesOf(original);
  const files = textFilesAmong(entries, original);
  const model = modelOf(home);
  const marked = model ? await linesMarkedBy(model, files) : new Map();
  const scan = (some: TextFile[]) => findingsOf({ files: some }, (all) => scanSkill(all).findings);
  const found = scan(files);
  const cleaning = cleanSkill(files, marked, scan, found);
  writeCopy(entries, original, resolve(out), cleaning);

  const isChecked = (path: string) =>
    files.some((file) => file.path === path) && !found.some(({ file, kind }) => file === path && kind === "unread");
  const whyDropped = (path: string) =>
    found.find(({ file, severity }) => file === path && severity === "high")?.text ??
    "Only a removed instruction ran it.";
  return {
    skill: dir,
    out,
    model: model?.config.name,
    removed: files.flatMap(({ path, text }) => {
      const lines = linesOf(text);
      return (cleaning.removed.get(path) ?? []).map((line) => ({
        file: path,
        line,
        text: lines[line - 1]?.replace(/\r?\n$/, "") ?? "",
      }));
    }),
    left_out: [
      ...cleaning.dropped.map((file) => ({ file, reason: whyDropped(file) })),
      ...entries
        .filter(({ kind }) => kind === "other")
        .map(({ path }) => ({ file: path, reason: "It is a link or a special file." })),
    ],
    unchecked: entries
      .filter(({ kind, path }) => kind === "file" && isDocument(path) && !isChecked(path))
      .map(({ path }) => path),
    remaining: cleaning.left.map(publicPartOf),
  };
}
