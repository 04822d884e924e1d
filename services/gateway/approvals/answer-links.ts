// The tokens with which a notification's buttons answer a hold. They live in memory, as no hold outlives the gateway.
import { randomBytes } from "node:crypto";
import { setBounded } from "../../../core/base/bounded-map.ts";
import { sha256 } from "../../../core/base/digest.ts";
import { addressOf, type NotifyTarget } from "../../../core/config/notify.ts";
import type { Config } from "../../../core/config/resolve.ts";

/** Links are kept after their hold has ended, to explain a late answer. The budget for holds fills this in days. */
const MAX_LINKS = 2000;

/** Lets whoever reads one target answer one hold, as that target's owner. */
export interface AnswerLink<Subject> {
  readonly token: string;
  readonly owner: string;
  readonly target: NotifyTarget;
  readonly subject: Subject;
  /** The link's target as the config has it now, unless it has been removed, has another owner or takes no holds. */
  currentTarget(): NotifyTarget | undefined;
  /** Whether the target and its owner's credential are still the ones for which the link was made. */
  isValid(): boolean;
}

export interface AnswerLinks<Subject> {
  /** Makes a link, unless the target has no owner or the owner's credential is revoked. */
  issue(target: NotifyTarget, subject: Subject): AnswerLink<Subject> | undefined;
  /** The look-up is by hash, so its timing says nothing about any token. */
  find(token: string): AnswerLink<Subject> | undefined;
}

export function createAnswerLinks<Subject>(
  config: () => Config,
  keyOf: (owner: string) => string | undefined,
): AnswerLinks<Subject> {
  const byHash = new Map<string, AnswerLink<Subject>>();

  return {
    find: (token) => byHash.get(sha256(token)),

    issue(target, subject) {
      const { owner } = target;
      const key = owner && keyOf(owner);
      if (!owner || !key) return undefined;
      const currentTarget = () =>
        config().notify.find(
          (other) => other.owner === owner && other.events.includes("hold") && addressOf(other) === addressOf(target),
        );
      const isValid = () => keyOf(owner) === key && currentTarget() !== undefined;
      const link = { token: randomBytes(24).toString("hex"), owner, target, subject, currentTarget, isValid };
      setBounded(byHash, sha256(link.token), link, MAX_LINKS);
      return link;
    },
  };
}
