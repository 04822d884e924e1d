// Builds each Skill's profile with the model, once, and keeps it by the digest of the Skill's files.
import { digestOf } from "../../core/base/digest.ts";
import { messageOf } from "../../core/base/errors.ts";
import { withTimeout } from "../../core/base/timeout.ts";
import type { ModelFault } from "../../core/ports/model.ts";
import type { Table } from "../../core/ports/store.ts";
import { Profile, profileQuestion } from "../../core/review/prompts.ts";
import type { SkillSnapshot } from "../../core/review/snapshot.ts";
import type { OpenModel } from "./models/index.ts";

const MAX_BUILDS = 4;

export interface Profiles {
  /**
   * Returns a Skill's profile, and builds it if need be. A build outlives the call that began it. A failure is not
   * stored.
   */
  of(snapshot: SkillSnapshot, model: OpenModel): Promise<Profile | ModelFault>;
}

export function createProfiles(store: Pick<Table<Profile>, "get" | "put">, stopping: AbortSignal): Profiles {
  const underway = new Map<string, Promise<Profile | ModelFault>>();

  async function build(
    digest: string,
    snapshot: SkillSnapshot,
    { ask, config }: OpenModel,
  ): Promise<Profile | ModelFault> {
    const signal = withTimeout(stopping, config.profile_timeout);
    const reply = await ask(profileQuestion(snapshot), signal);
    if ("fault" in reply) return reply;
    const { data: profile } = Profile.safeParse(reply.answer);
    if (!profile) return { fault: "model_malformed", detail: "its answer does not fit the schema and its limits" };
    store.put(digest, profile);
    return profile;
  }

  return {
    async of(snapshot, model) {
      // Only what the model reads counts, so a change to any other file costs no new profile.
      const { digest: _ofAllFiles, ...read } = snapshot;
      const digest = digestOf(read);
      const known = store.get(digest) ?? underway.get(digest);
      if (known) return known;
      if (underway.size >= MAX_BUILDS) return { fault: "model_unavailable", detail: "other profiles are being built" };
      const building = build(digest, snapshot, model)
        .catch((error): ModelFault => ({ fault: "model_unavailable", detail: messageOf(error) }))
        .finally(() => underway.delete(digest));
      underway.set(digest, building);
      return building;
    },
  };
}
