// Decides one tool call: fixed rules, then plain reads, then the reviewer model or, with none, containment.
// The gateway and `review replay` both come through here.

import type { ModelConfig, ReviewConfig } from "../../core/config/review.ts";
import type { Analysis } from "../../core/effects/index.ts";
import { baseName, couldBe, isExact, isGlob, parentOf } from "../../core/effects/pattern.ts";
import type { Setting } from "../../core/effects/places.ts";
import type { Matter, Need, Review, Reviewer } from "../../core/ports/reviewer.ts";
import type { ReadSecret } from "../../core/ports/secrets.ts";
import type { Table } from "../../core/ports/store.ts";
import { permissionsOf } from "../../core/review/permissions.ts";
import { commandQuestion, type Profile } from "../../core/review/prompts.ts";
import { containment, exceedsCap, plainRead, touchesSkillguard } from "../../core/review/rules.ts";
import { deny, type Ruling } from "../../core/review/ruling.ts";
import { withTimeout } from "../../core/timeout.ts";
import { consult, verdictOn } from "./consult.ts";
import { openModel } from "./models/index.ts";
import { createProfiles } from "./profiles.ts";

const MAX_FINDINGS = 2000;

const NO_REQUEST = deny(
  "no_request",
  "No request from the user is on record for this conversation, and no standing authority covers it.",
);

/** With its three grammars, it is loaded only by a home that reviews tool calls. */
let analyser: typeof import("../../core/effects/index.ts") | undefined;

export function createReviewer(store: Pick<Table<Profile>, "get" | "put">, readSecret: ReadSecret): Reviewer {
  const stopping = new AbortController();
  const profiles = createProfiles(store, stopping.signal);

  const open = (config: ModelConfig) => ({ ask: openModel(config, readSecret), config });

  async function review(matter: Matter, config: ReviewConfig): Promise<{ needs: Need[] } | Review> {
    const { call, authority, history, findings, snapshots } = matter;
    analyser ??= await import("../../core/effects/index.ts");
    const analysis = analyser.analyse(call, matter.setting, findings, history.made);
    const folders = [...new Set([...matter.setting.skills, ...skillsTouchedBy(analysis)])];
    const needs: Need[] = [
      ...[...analysis.wanted].map(([path, want]) => ({ path, want })),
      ...folders
        .filter((path) => !snapshots.has(path) && (config.model || history.skills[path] === undefined))
        .map((path) => ({ path, want: "skill" as const })),
    ];
    if (needs.length > 0 && findings.size + needs.length <= MAX_FINDINGS) return { needs };

    const skills = { ...history.skills };
    for (const [folder, snapshot] of snapshots) {
      if (folders.includes(folder) && snapshot.files.length > 0) skills[folder] ??= permissionsOf(snapshot) ?? null;
    }
    const setting = { ...matter.setting, skills: Object.keys(skills) };
    const packages = setting.skills
      .flatMap((folder) => snapshots.get(folder) ?? [])
      .filter(({ files }) => files.length > 0);
    const ruled = (ruling: Ruling): Review => ({ ruling, by: "rules", analysis, skills });

    const refusal = touchesSkillguard(call, analysis, setting) ?? capRefusal(analysis, skills, setting, matter);
    if (refusal || !authority) return ruled(refusal ?? NO_REQUEST);
    if (needs.length > 0) return ruled(deny("evidence_too_large", "The call touches too many files to look at."));

    const model = config.model && open(config.model);
    // Begun at once, so that the first call that needs a profile may find it ready.
    const building = model ? packages.map((snapshot) => profiles.of(snapshot, model)) : [];
    const plain = config.everything ? undefined : plainRead(analysis, setting);
    if (plain) return ruled(plain);
    if (!model) {
      const ruling = containment(analysis);
      return { ...ruled(ruling), unjudged: ruling.decision === "deny" };
    }
    const [oversize] = analysis.oversize;
    if (oversize)
      return ruled(deny("evidence_too_large", `The script ${oversize} is too large to be shown to the reviewer.`));

    const signal = withTimeout(stopping.signal, matter.patience);
    return {
      ruling: await consult({ ...matter, authority, analysis }, building, model, signal),
      by: "model",
      analysis,
      skills,
    };
  }

  return {
    review,
    justify: (command, authority, config) =>
      verdictOn(commandQuestion(command, authority), open(config), stopping.signal, { parts: [] }),
    stop: () => stopping.abort(),
  };
}

/** A Skill is in play once its instructions are read or one of its scripts is run. */
function skillsTouchedBy({ parts, inspected }: Analysis): string[] {
  const read = parts.flatMap(({ effects }) =>
    effects
      .filter(({ kind }) => kind === "read")
      .map(({ target }) => (couldBe(baseName(target), "SKILL.md") ? parentOf(target) : undefined)),
  );
  const run = [...inspected.keys()].map((path) => /^(.*\/skills\/[^/]+)\//.exec(path)?.[1]);
  return [...read, ...run]
    .filter((folder) => folder !== undefined)
    .filter((folder) => isExact(folder) && !isGlob(folder) && !folder.includes("<"));
}

function capRefusal(
  analysis: Analysis,
  skills: Review["skills"],
  setting: Setting,
  { installedCap }: Matter,
): Ruling | undefined {
  return (
    Object.entries(skills)
      .flatMap(([folder, own]) =>
        [own, installedCap(baseName(folder))].map((cap) => cap && exceedsCap(analysis, folder, cap, setting)),
      )
      .find(Boolean) ?? undefined
  );
}
