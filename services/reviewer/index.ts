// Decides one tool call: the analysis and the fixed rules in a worker process, and then the reviewer model, if any.
// The gateway and `review replay` both come through here.
import type { ModelConfig, ReviewConfig } from "../../core/config/review.ts";
import { baseName } from "../../core/effects/engine/pattern.ts";
import type { Need, Reviewer, ReviewRequest, ReviewResult } from "../../core/ports/reviewer.ts";
import type { ReadSecret } from "../../core/ports/secrets.ts";
import type { Table } from "../../core/ports/store.ts";
import { commandQuestion, type Profile } from "../../core/review/prompts.ts";
import type { ToolVerdict } from "../../core/review/verdict.ts";
import { consult, verdictOn } from "./consult.ts";
import { openModel } from "./models/index.ts";
import { createProfiles } from "./profiles.ts";
import type { Job } from "./screen.ts";
import { createPool } from "./workers/pool.ts";

/** One pool for the whole process, since its limits are there to protect the machine. */
const screenInWorker = createPool();

export function createReviewer(store: Pick<Table<Profile>, "get" | "put">, readSecret: ReadSecret): Reviewer {
  const stopping = new AbortController();
  const profiles = createProfiles(store, stopping.signal);

  const open = (config: ModelConfig) => ({ ask: openModel(config, readSecret), config });

  async function review(matter: ReviewRequest, config: ReviewConfig): Promise<{ needs: Need[] } | ReviewResult> {
    const { authority, snapshots } = matter;
    const began = performance.now();
    const screened = await screenInWorker(jobFor(matter, config), stopping.signal);
    if ("needs" in screened) return screened;
    if ("refusal" in screened) return unscreened(matter, screened.refusal);

    const { ruling, analysis, skills } = screened;
    const model = config.model && ruling?.decision !== "deny" ? open(config.model) : undefined;
    const packages = Object.keys(skills)
      .flatMap((folder) => snapshots.get(folder) ?? [])
      .filter(({ files }) => files.length > 0);
    // Begun after a plain read too, so that the first call that needs a profile may find it ready.
    const building = model ? packages.map((snapshot) => profiles.of(snapshot, model)) : [];
    if (ruling) return { ...screened, ruling, by: "rules" };
    if (!model || !authority) throw new Error("the rules left a call to a model that cannot judge it");

    const patience = Math.max(0, matter.timeout - (performance.now() - began) / 1000);
    const verdict = await consult(
      { ...matter, authority, analysis, timeout: patience },
      building,
      model,
      stopping.signal,
    );
    return { ruling: verdict, by: "model", analysis, skills };
  }

  return {
    review,
    justify: (command, authority, config) =>
      verdictOn(commandQuestion(command, authority), open(config), stopping.signal, { parts: [] }),
    stop: () => stopping.abort(),
  };
}

function jobFor({ installedCap, ...matter }: ReviewRequest, { model, everything }: ReviewConfig): Job {
  const names = [...Object.keys(matter.history.skills), ...matter.snapshots.keys()].map(baseName);
  const installedCaps = new Map(names.map((name) => [name, installedCap(name)]));
  return { ...matter, installedCaps, hasModel: model !== undefined, everything };
}

/** The review of a call of which nothing is known, because its analysis never ended. */
function unscreened({ call, history }: ReviewRequest, ruling: ToolVerdict): ReviewResult {
  const parts = [{ text: call.tool, effects: [{ kind: "not_understood" as const, target: "the whole call" }] }];
  const analysis = { action: "other", parts, inspected: new Map(), oversize: [], made: history.made };
  return { ruling, by: "rules", analysis, skills: history.skills };
}
