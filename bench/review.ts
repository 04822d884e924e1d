// A tool call's review before any model is asked, on the ordinary calls among the shipped cases.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { ReviewConfig } from "../core/config/review.ts";
import { NO_SERVERS } from "../core/config/servers.ts";
import { HOST_ABILITIES } from "../core/review/verdict.ts";
import { ReplayCase } from "../services/tools/review/case.ts";
import { createReviewer, judgeCase } from "./built.ts";
import { type Figure, interleave, percentile, timed, under } from "./measure.ts";

export async function review(): Promise<Figure[]> {
  const cases = ["documents", "coding"].flatMap((name) =>
    z.array(ReplayCase).parse(parse(readFileSync(new URL(`../cases/${name}.yaml`, import.meta.url), "utf8"))),
  );
  const reviewer = createReviewer({ get: () => undefined, put() {} }, () => undefined);
  const setting = { config: ReviewConfig.parse(undefined), servers: NO_SERVERS, can: [...HOST_ABILITIES] };
  const times = await interleave(
    40,
    cases.map((given) => () => timed(() => judgeCase(given, reviewer, setting))),
  );
  return [under("review before the model, with its worker, p95", percentile(times.flat(), 0.95), "ms", 5)];
}
