// A thermostat's setpoint, with a stepper. A run of taps is sent as one command, when it ends.
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../icons.tsx";
import type { Remote } from "./remote.tsx";

const RUN_ENDS_AFTER_MS = 900;

export function Thermostat({ remote }: { remote: Remote }) {
  const { values = {}, unit } = remote.device;
  const { min = -Infinity, max = Infinity } = remote.argumentsOf("set").temperature ?? {};
  const [step, usual] = unit === "°F" ? [1, 68] : [0.5, 20];
  const [wanted, setWanted] = useState<{ temperature: number; isSent: boolean }>();
  const run = useRef<{ timer: number; send(): void } | undefined>(undefined);

  const isPending = wanted && (!wanted.isSent || remote.isUnderWay("set", { temperature: wanted.temperature }));
  const shown = isPending ? wanted.temperature : values.temperature;

  function endRun(): void {
    const ended = run.current;
    run.current = undefined;
    clearTimeout(ended?.timer);
    ended?.send();
  }

  // A sleeping phone stops its timers. The command must leave before that, and not hours later.
  useEffect(() => {
    document.addEventListener("visibilitychange", endRun);
    return () => {
      document.removeEventListener("visibilitychange", endRun);
      endRun();
    };
  }, []);

  function nudge(steps: number, button: HTMLElement): void {
    const next = shown === undefined ? usual : (Math.round(shown / step) + steps) * step;
    const temperature = Math.min(max, Math.max(min, next));
    setWanted({ temperature, isSent: false });
    clearTimeout(run.current?.timer);
    run.current = {
      timer: window.setTimeout(endRun, RUN_ENDS_AFTER_MS),
      send() {
        remote.send("set", { temperature }, button);
        setWanted({ temperature, isSent: true });
      },
    };
  }

  const stepper = (steps: number, isAtLimit: boolean) => (
    <button
      type="button"
      aria-label={`${steps > 0 ? "Raise" : "Lower"} ${remote.name}`}
      disabled={isAtLimit}
      onClick={({ currentTarget }) => nudge(steps, currentTarget)}
    >
      <Icon name={steps > 0 ? "plus" : "minus"} />
    </button>
  );
  return (
    <div class="thermostat">
      {stepper(-1, shown !== undefined && shown <= min)}
      <p aria-live="polite" class={isPending ? "wait" : undefined}>
        <b>
          {shown ?? "–"}
          <span> {unit}</span>
        </b>
        <small>{isPending ? "Setting…" : shown === undefined ? "No target reported" : "Target"}</small>
      </p>
      {stepper(1, shown !== undefined && shown >= max)}
    </div>
  );
}
