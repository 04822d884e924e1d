// What the network has kept from calls, so that the runner can tell the agent and the gateway.
import { askingLine, type Resource } from "../../../core/review/resources.ts";

export interface Refusal extends Resource {
  /** Whole sentences, for the agent. */
  reason: string;
  /** Whether a yes from the user would open the resource. */
  askable: boolean;
}

export interface Refusals {
  /** Notes a refusal, and returns the words with which to answer the program. */
  add(refusal: Refusal): string;
  /** Returns the refusals since the last look, each once. */
  take(): Refusal[];
}

/** As many as one `review.report` takes. The first are kept, because later ones often follow from them. */
const MAX_REFUSALS = 20;

export function createRefusals(): Refusals {
  const waiting = new Map<string, Refusal>();
  return {
    add(refusal) {
      const line = askingLine(refusal);
      if (waiting.size < MAX_REFUSALS && !waiting.has(line)) waiting.set(line, refusal);
      const advice = refusal.askable ? `To ask the user, run the command again with this first line:\n${line}\n` : "";
      return `Skillguard's sandbox refused this. ${refusal.reason}\n${advice}`;
    },
    take() {
      const taken = [...waiting.values()];
      waiting.clear();
      return taken;
    },
  };
}
