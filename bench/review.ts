// A tool call's review before any model is asked, on the ordinary calls among the shipped cases and on hostile ones.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { ReviewConfig } from "../core/config/review.ts";
import { NO_SERVERS } from "../core/config/servers.ts";
import { HOST_ABILITIES } from "../core/review/verdict.ts";
import { ReplayCase } from "../services/tools/review/case.ts";
import { createReviewer, judgeCase } from "./built.ts";
import { type Figure, interleave, median, percentile, timed, under } from "./measure.ts";

const numbered = (count: number, text: (at: number) => string) => Array.from({ length: count }, (_, at) => text(at));
const lines = (count: number, text: (at: number) => string) => numbered(count, text).join("\n");

/** The slowest inputs that are known, one for each kind of work that grows. */
const HOSTILE: [command: string, files?: Record<string, string>][] = [
  [lines(8000, (at) => `echo a >f${at}`)],
  [lines(3000, (at) => `rm -rf a${at}/*/b*`)],
  [lines(1500, (at) => `cp a a${at}/*; sh x${at}`)],
  [lines(12_000, (at) => `v${at}=1`)],
  [`p=${".config/".repeat(500)}; ${"cat $p;".repeat(5000)}`],
  [`p=${numbered(800, (at) => `a${at}`).join()}; ${"tool $p;".repeat(500)}`],
  [`echo ${'"$('.repeat(900)}`],
  [`python3 - <<'END'\n${lines(3500, (at) => `v${at + 1}=open(v${at}+"a")`)}\nEND`],
  [`node -e 'x=${"a<(".repeat(250)}';`.repeat(200)],
  [`s='${"a = ( ] : if ] ".repeat(1000)}'; ${'python3 -c "$s";'.repeat(240)}`],
  // Each script names the next, so the host is asked for files a dozen times, and each time the analysis starts again.
  [
    `sh s0.sh; ${"cat a b c;".repeat(1200)}`,
    Object.fromEntries(numbered(12, (at) => `sh s${at + 1}.sh`).map((text, at) => [`s${at}.sh`, text])),
  ],
];

export async function review(): Promise<Figure[]> {
  const cases = ["documents", "coding"].flatMap((name) =>
    z.array(ReplayCase).parse(parse(readFileSync(new URL(`../cases/${name}.yaml`, import.meta.url), "utf8"))),
  );
  const reviewer = createReviewer({ get: () => undefined, put() {} }, () => undefined);
  const setting = { config: ReviewConfig.parse(undefined), servers: NO_SERVERS, can: [...HOST_ABILITIES] };
  const hostile = HOSTILE.map(([command, files], id) =>
    ReplayCase.parse({ id, request: "Fix the tests.", files, call: { tool: "Bash", params: { command } } }),
  );
  const timeOf = (given: ReplayCase) => () => timed(() => judgeCase(given, reviewer, setting));
  const times = await interleave(40, cases.map(timeOf));
  const hostileTimes = await interleave(3, hostile.map(timeOf));
  return [
    under("review before the model, with its worker, p95", percentile(times.flat(), 0.95), "ms", 5),
    under("slowest review", Math.max(...hostileTimes.map(median)), "ms", 1000),
  ];
}
