// What the gateway and its worker processes agree on.
import type { Need } from "../../../core/ports/reviewer.ts";
import type { ToolVerdict } from "../../../core/review/verdict.ts";
import type { Screening } from "../screen.ts";

/** `refusal` is for a call that could not be screened. */
export type Outcome = { needs: Need[] } | Screening | { refusal: ToolVerdict };

/** A worker says `ready` once, and then answers each job with one reply. */
export type Reply = "ready" | { outcome: Outcome } | { error: string };
