// The stored state of each Skill. A "visit" is one stay in a state, and has an id of its own.
import { randomUUID } from "node:crypto";
import type { SkillState } from "../../../core/policy/state-machine.ts";
import type { StoredSkillState } from "../../../core/ports/store.ts";
import { GATEWAY } from "../../../core/protocol/names.ts";
import type { DeviceTask } from "../../../core/tasks/task.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { LoadedSkill } from "./registry.ts";

/** Why a Skill enters a state. `firing` is given if the cause is one of several commands that the Skill sent together. */
export interface Entry {
  reason: string;
  actor?: string;
  firing?: string;
}

export interface SkillStates {
  get(skill: LoadedSkill): StoredSkillState;
  update(skill: LoadedSkill, change: Partial<StoredSkillState>): void;
  /** Puts a Skill in a state, and returns the id of this visit. */
  enter(skill: LoadedSkill, next: SkillState, entry: Entry): string;
  /** Whether a Skill is still in the visit in which it sent a command, or has left it only by commands sent with that one. */
  stillWants(skill: LoadedSkill, cause: Required<DeviceTask>["cause"]): boolean;
}

export function createSkillStates({ store, journal }: Pick<GatewayContext, "store" | "journal">): SkillStates {
  function get({ name, initial = "", installed_at, digest }: LoadedSkill): StoredSkillState {
    return store.machines.get(name) ?? { state: initial, since: installed_at, visit: digest, steps: 0, runs: [] };
  }

  function update(skill: LoadedSkill, change: Partial<StoredSkillState>): void {
    store.machines.put(skill.name, { ...get(skill), ...change });
  }

  return {
    get,
    update,

    enter(skill, { state, since, spent, tried_at }, { reason, actor = GATEWAY, firing }) {
      const [from, visit] = [get(skill).state, randomUUID()];
      update(skill, { state, since, spent, tried_at, visit, firing, alerted: undefined });
      // Synced, since the state that it leaves may permit more, and must not come back after a power cut.
      if (from !== state)
        journal.write("synced", () =>
          journal.record({ kind: "skill_state", actor, name: skill.name, from, to: state, reason }),
        );
      return visit;
    },

    stillWants(skill, cause) {
      const { visit, firing } = get(skill);
      return cause.visit === visit || (firing !== undefined && cause.firing === firing);
    },
  };
}
