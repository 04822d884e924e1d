import { call } from "../api.ts";
import type { Attempts } from "../attempt.tsx";
import { THAW } from "../permitting.ts";
import { ask } from "../question.tsx";

export function FreezeSwitch({ isFrozen, attempts }: { isFrozen: boolean; attempts: Attempts }) {
  const { attempt, attemptAlways, isUnderWay } = attempts;
  const freeze = () => attemptAlways("Freeze", () => call("freeze", {}));
  const askToThaw = (opener: HTMLElement) => ask({ ...THAW, opener, onYes: () => attempt("Thaw", THAW.run) });
  return (
    <button
      type="button"
      role="switch"
      class="bad"
      aria-checked={isFrozen}
      aria-busy={isUnderWay("Freeze") || isUnderWay("Thaw")}
      onClick={({ currentTarget }) => (isFrozen ? askToThaw(currentTarget) : freeze())}
    >
      Freeze
    </button>
  );
}
