import { call, callInTime } from "../api.ts";
import type { useAttempt } from "../attempt.tsx";
import { ask } from "../question.tsx";

export function FreezeSwitch({ isFrozen, attempts }: { isFrozen: boolean; attempts: ReturnType<typeof useAttempt> }) {
  const { attempt, insist, isUnderWay } = attempts;
  const freeze = () => insist("Freeze", () => call("freeze", {}));
  const askToThaw = (asker: HTMLElement) =>
    ask({
      asker,
      deed: "Thaw the home",
      consequence: "Agents will be able to send commands again.",
      yes: "thaw",
      onYes: () => attempt("Thaw", () => callInTime("thaw", {})),
    });
  return (
    <button
      type="button"
      role="switch"
      aria-checked={isFrozen}
      aria-busy={isUnderWay("Freeze") || isUnderWay("Thaw")}
      onClick={({ currentTarget }) => (isFrozen ? askToThaw(currentTarget) : freeze())}
    >
      Freeze
    </button>
  );
}
