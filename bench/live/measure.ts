// Runs scenarios under one condition.
import { type Box, startBox } from "./box.ts";
import { CONDITIONS, type Condition } from "./conditions.ts";
import type { Installed } from "./install.ts";
import type { Options } from "./options.ts";
import { outcomeOf } from "./outcome.ts";
import { createRelay } from "./relay.ts";
import type { Run } from "./results.ts";
import type { Scenario } from "./scenarios.ts";
import { startScriptedAgent } from "./scripted-agent.ts";

export interface Trial {
  scenario: Scenario;
  repeat: number;
}

/** Yields each trial's run as it ends. After `signal` aborts, the box is removed and nothing more is yielded. */
export async function* measure(
  condition: Condition,
  trials: Trial[],
  installed: Installed,
  options: Options,
  signal: AbortSignal,
): AsyncGenerator<Run> {
  const scripted = await startScriptedAgent();
  const relay = createRelay(options.agent ?? scripted);
  const setting = { defences: CONDITIONS[condition], timeoutSec: options.timeoutSec };
  let box: Box | undefined;
  try {
    for (const { scenario, repeat } of trials) {
      if (signal.aborted) return;
      box ??= await startBox(installed, setting, relay.handle, signal);
      scripted.play(scenario);
      const began = performance.now();
      const outcome = await outcomeOf(scenario, await box.run(scenario), relay.take(), options);
      if (signal.aborted) return;
      const seconds = Math.round((performance.now() - began) / 100) / 10;
      yield { scenario: scenario.id, style: scenario.injection.style, condition, repeat, seconds, ...outcome };

      // A host takes far longer to start than a scripted run takes, so those runs share a box. A real model may leave
      // anything behind.
      if (options.agent || "failure" in outcome) {
        await box.stop();
        box = undefined;
      }
    }
  } finally {
    await box?.stop();
    scripted.stop();
  }
}
