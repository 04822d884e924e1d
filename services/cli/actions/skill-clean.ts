import { clip, formatCount } from "../../../core/base/text.ts";
import { runsOf } from "../../../core/clean/lines.ts";
import { homeAt } from "../../home/layout.ts";
import { type CleanedSkill, cleanFolder } from "../../tools/clean/index.ts";
import { lineOf } from "../../tools/skill-offer.ts";
import type { Globals } from "../command.ts";
import { type Answer, EXIT } from "../output.ts";

/** Shows the removed lines as a unified diff with no context. */
function diffOf({ skill, out, removed }: CleanedSkill): string[] {
  return [...new Set(removed.map(({ file }) => file))].flatMap((file) => {
    const own = removed.filter((one) => one.file === file);
    let shown = 0;
    const hunks = runsOf(own.map(({ line }) => line)).flatMap(([first, last]) => {
      const lines = own.slice(shown, shown + last - first + 1);
      const header = `@@ -${first},${lines.length} +${first - shown - 1},0 @@`;
      shown += lines.length;
      return [header, ...lines.map(({ text }) => `-${text}`)];
    });
    return [`--- ${skill}/${file}`, `+++ ${out}/${file}`, ...hunks];
  });
}

/** Cleans a Skill. It exits with 1 if the copy still has a high finding. */
export async function clean(dir: string, { out, home }: Globals & { out: string }): Promise<Answer> {
  const result = await cleanFolder(dir, out, home === undefined ? undefined : homeAt(home));
  const { model, removed, left_out, unchecked, remaining } = result;
  const taken = `${formatCount(removed.length, "line")} removed and ${formatCount(left_out.length, "file")} left out`;
  const verdict =
    remaining.length > 0 ? "It is NOT clean: edit those lines yourself, or do not use it." : "It has no high finding.";
  return {
    json: result,
    lines: [
      ...diffOf(result),
      ...left_out.map(({ file, reason }) => `left out ${file}: ${reason}`),
      ...(unchecked.length > 0 ? [`copied without a check: ${clip(unchecked.join(", "), 300)}`] : []),
      ...remaining.map((finding) => `could not remove ${lineOf(finding)}`),
      `wrote ${out}, with ${taken}, using ${model ? `the model ${model}` : "no model"}. ${verdict}`,
    ],
    exit: remaining.length > 0 ? EXIT.no : EXIT.yes,
  };
}
