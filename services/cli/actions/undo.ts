// `changes` and `undo`.
import { findHistory } from "../../../adapters/undo/find-history.ts";
import type { ChangeKind, Report } from "../../../adapters/undo/report.ts";
import { changesIn, undo } from "../../../adapters/undo/undo.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { formatDuration } from "../../../core/base/time.ts";
import { type Identity, ownCredential } from "../../tools/connection.ts";
import { type Answer, EXIT } from "../output.ts";

interface Options extends Identity {
  back: number;
  yes?: boolean;
}

type Words = Record<ChangeKind, string>;

const HAPPENED: Words = { added: "added", changed: "changed", deleted: "deleted" };
const TO_DO: Words = { added: "remove", changed: "revert", deleted: "restore" };
const DONE: Words = { added: "removed", changed: "reverted", deleted: "restored" };

const MAX_NOT_SAVED_LINES = 10;

export async function showChanges(options: Options): Promise<Answer> {
  const report = changesIn(await historyFor(options), options.back);
  const heading = isEmpty(report)
    ? nothingChanged(report)
    : `Changes in ${report.workspace} since ${momentOf(report)}:`;
  return { json: report, lines: [heading, ...listing(report, HAPPENED)] };
}

export async function undoTurn(options: Options): Promise<Answer> {
  const { back, yes = false } = options;
  const report = (yes ? undo : changesIn)(await historyFor(options), back);
  const undone = yes && report.changes.length > 0;
  const answer = (isSuccess: boolean, heading: string, ...ending: string[]): Answer => ({
    json: { ...report, undone },
    lines: [heading, ...listing(report, yes ? DONE : TO_DO), ...ending],
    exit: isSuccess ? EXIT.yes : EXIT.no,
  });

  const { workspace } = report;
  const moment = momentOf(report);
  if (isEmpty(report)) return answer(true, nothingChanged(report));
  if (report.left_alone.some(({ reason }) => reason === "failed")) {
    const advice = `When that is mended, finish with --back ${back + (undone ? 1 : 0)}.`;
    return answer(false, `Could not put all of ${workspace} back as it was before ${moment}:`, advice);
  }
  if (report.changes.length === 0) {
    const advice = `To go back further, use --back ${back + 1}.`;
    return answer(false, `Undo cannot reverse any change in ${workspace} since ${moment}.`, advice);
  }
  if (!yes) {
    const advice = "Nothing was changed. To confirm, repeat with --yes.";
    return answer(false, `Undo would put ${workspace} back as it was before ${moment}:`, advice);
  }
  const advice = `What was there is saved. To bring it back, undo again${back > 1 ? ", without --back" : ""}.`;
  return answer(true, `Put ${workspace} back as it was before ${moment}:`, advice);
}

function historyFor(identity: Identity) {
  const { as, credential } = identity;
  if (credential !== undefined && as !== undefined)
    throw new SkillguardError("invalid", "give --as or --credential, not both");
  return findHistory(process.cwd(), (credential ?? as) === undefined ? undefined : ownCredential(identity));
}

const isEmpty = ({ changes, left_alone }: Report) => changes.length + left_alone.length === 0;

const nothingChanged = (report: Report) =>
  `Nothing that is saved has changed in ${report.workspace} since ${momentOf(report)}.`;

function momentOf({ cause, since }: Report): string {
  const ago = formatDuration(Math.max(1, Math.round(Date.now() / 1000 - since)));
  return cause === "turn" ? `the turn that began ${ago} ago` : `the undo of ${ago} ago`;
}

function listing({ changes, left_alone, not_saved }: Report, words: Words): string[] {
  const line = (word: string, text: string) => `  ${word.padEnd(8)}  ${text}`;
  const section = (heading: string, lines: string[]) => (lines.length > 0 ? [heading, ...lines] : []);
  const unlisted = not_saved.length - MAX_NOT_SAVED_LINES;
  return [
    ...changes.map(({ path, change }) => line(words[change], path)),
    ...section(
      "Undo leaves these changes alone:",
      left_alone.map(({ path, change, why }) => line(change, `${path}  (${why})`)),
    ),
    ...section("Not saved:", [
      ...not_saved.slice(0, MAX_NOT_SAVED_LINES).map(({ path, why }) => `  ${path}  (${why})`),
      ...(unlisted > 0 ? [`  and ${unlisted} more, which --json lists`] : []),
    ]),
  ];
}
