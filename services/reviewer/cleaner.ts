// With `review.clean_skills`, points a call that reads a poisoned Skill at cleaned text, or denies it if it cannot be.
import { once } from "node:events";
import { setBounded } from "../../core/base/bounded-map.ts";
import { digestOf, sha256 } from "../../core/base/digest.ts";
import { clip, shellWord } from "../../core/base/text.ts";
import { withTimeout } from "../../core/base/timeout.ts";
import { linesOf, runsOf, withoutLines } from "../../core/clean/lines.ts";
import { type Copy, type DocumentRead, pointAtCopies } from "../../core/clean/reads.ts";
import type { CleanedRead, Removal, ReviewRequest } from "../../core/ports/reviewer.ts";
import { cleanedCopyPath } from "../../core/review/cleaned-copy.ts";
import { isInstructions, MAKE_SCANNABLE } from "../../core/review/instructions.ts";
import { shellCallOf } from "../../core/review/shell-call.ts";
import { deny, type ToolVerdict } from "../../core/review/verdict.ts";
import type { OpenModel } from "./models/index.ts";
import { poisonedLinesIn } from "./poisoned-lines.ts";
import type { ScannedSkill, Scans } from "./scans.ts";

const MAX_REMEMBERED = 2000;
const MAX_RECORDED_RUNS = 20;
const MAX_RECORDED_CHARACTERS = 500;

const STILL_CLEANING = deny("model_timeout", "The model is still cleaning the Skill. Try again shortly.");

/** The lines of a document that the agent is not given, or the denial of a call that reads it. */
type Withheld = number[] | ToolVerdict;

/** One document to clean, with the report on its Skill. */
interface Task {
  request: ReviewRequest;
  read: DocumentRead;
  text: string;
  report: ScannedSkill;
  model: OpenModel | undefined;
}

export interface Cleaner {
  /** Resolves to the cleaned form of a call, to a denial, or to undefined if there is nothing to take out. */
  clean(
    request: ReviewRequest,
    reads: DocumentRead[],
    reports: ReadonlyMap<string, ScannedSkill>,
    model: OpenModel | undefined,
  ): Promise<CleanedRead | ToolVerdict | undefined>;
}

const ownersSteps = (folder: string) =>
  `An owner can replace the Skill with the copy that \`skillguard skill clean\` makes, or accept it with \`skillguard skill add ${shellWord(folder)}\`.`;

const cannotBeCleaned = ({ folder, file }: DocumentRead) =>
  deny(
    "skill_finding",
    `${folder}/${file} cannot be cleaned, because it is too large, is not UTF-8, or took too long to scan. Try once more, and then give the user this advice. ${MAKE_SCANNABLE}. Or have an owner accept the Skill with \`skillguard skill add ${shellWord(folder)}\`.`,
  );

function cannotBeRedirected({ folder, file }: DocumentRead, { can }: ReviewRequest): ToolVerdict {
  const step = can.includes("clean")
    ? `Read ${folder}/${file} by its own name, with your file tool or a plain \`cat\`. You will get the cleaned text, and can follow that.`
    : ownersSteps(folder);
  return deny(
    "skill_finding",
    `${file} of the Skill in ${folder} has poisoned lines, and this call cannot be given the text without them. ${step}`,
  );
}

/** Whether a document that the host cannot send as text may have lines to withhold. */
function mayBePoisoned(
  { folder, file }: DocumentRead,
  report: ScannedSkill | undefined,
  { snapshots }: ReviewRequest,
  model: OpenModel | undefined,
): boolean {
  const withheld = report?.documents.get(file)?.withheld;
  if (!isInstructions(file)) return Boolean(withheld?.length);
  // A host that gives no digest may have sent only the start of the file. A model has read none of it.
  const isWhollyChecked = snapshots.get(folder)?.digest !== undefined && !model;
  return !isWhollyChecked || withheld?.length !== 0;
}

function removalsIn(file: string, digest: string, text: string, withheld: number[]): Removal[] {
  const all = linesOf(text);
  const runs = runsOf(withheld).slice(0, MAX_RECORDED_RUNS);
  return runs.map(([first, last]) => {
    const removed = all.slice(first - 1, last).join("");
    return { file, digest, lines: [first, last], text: clip(removed.trim(), MAX_RECORDED_CHARACTERS) };
  });
}

export function createCleaner(scans: Scans, stopping: AbortSignal): Cleaner {
  /** By the digest of a Skill, a document's text and the model. A denial is not kept. */
  const remembered = new Map<string, Promise<Withheld>>();

  async function findWithheld({ request, read, text, report, model }: Task): Promise<Withheld> {
    const { folder, file: path } = read;
    const scanned = report.documents.get(path);
    const known = scanned?.hash === sha256(text) ? scanned.withheld : undefined;
    const snapshot = request.snapshots.get(folder)?.files ?? [];
    const instructions = isInstructions(path) ? text : (snapshot.find((one) => isInstructions(one.path))?.text ?? "");
    const marked = model ? await poisonedLinesIn({ path, text }, instructions, model, stopping) : [];
    if ("fault" in marked) return deny(marked.fault, `The model could not clean ${folder}/${path}: ${marked.detail}.`);
    if (known && marked.length === 0) return known;

    // The model has marked more, or the document was too large for the scan of the whole Skill, or has just changed.
    const files = [{ path, text }, ...(isInstructions(path) ? [] : [{ path: "SKILL.md", text: instructions }])];
    const { documents } = await scans.run(request.host, { files }, new Map([[path, [...(known ?? []), ...marked]]]));
    const more = documents.get(path)?.withheld;
    return more ? [...new Set([...(known ?? []), ...more])].sort((a, b) => a - b) : cannotBeCleaned(read);
  }

  /** The work outlives the call that began it, so that a slow model's answer is there for the next try. */
  function withheldFrom(task: Task): Promise<Withheld> {
    const { read, text, report, model } = task;
    const key = digestOf([report.digest, read.file, sha256(text), model?.config.name ?? null]);
    const working = remembered.get(key) ?? findWithheld(task);
    setBounded(remembered, key, working, MAX_REMEMBERED);
    const forget = () => remembered.delete(key);
    working.then((withheld) => Array.isArray(withheld) || forget(), forget);
    return working;
  }

  return {
    async clean(request, reads, reports, model) {
      const outOfTime = once(withTimeout(stopping, request.timeout), "abort").then(() => STILL_CLEANING);
      const copies: Copy[] = [];
      const cleaned: Omit<CleanedRead, "params"> = { texts: [], removed: [] };

      for (const read of reads) {
        const path = `${read.folder}/${read.file}`;
        const { text, unreadable } = request.fileInfo.get(path) ?? {};
        const report = reports.get(read.folder);
        if (unreadable && mayBePoisoned(read, report, request, model)) return cannotBeCleaned(read);
        if (text === undefined || !report) continue;
        const withheld = await Promise.race([withheldFrom({ request, read, text, report, model }), outOfTime]);
        if (!Array.isArray(withheld)) return withheld;
        if (withheld.length === 0) continue;
        if (!read.mention || !request.can.includes("clean")) return cannotBeRedirected(read, request);

        const copy = withoutLines(text, withheld);
        copies.push({ mention: read.mention, path: cleanedCopyPath(request.paths.home, copy) });
        cleaned.texts.push(copy);
        cleaned.removed.push(...removalsIn(path, report.digest, text, withheld));
      }
      if (copies.length === 0) return undefined;
      return { ...cleaned, params: pointAtCopies(copies, shellCallOf(request.call, request.paths.host)) };
    },
  };
}
