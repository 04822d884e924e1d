// What the gateway and its worker processes agree on.
import type { Need } from "../../../core/ports/reviewer.ts";
import type { ToolVerdict } from "../../../core/review/verdict.ts";
import type { Screening } from "../screen.ts";

/** What became of a job. `refusal` is the verdict for a call that could not be screened. */
export type JobResult = { needs: Need[] } | Screening | { refusal: ToolVerdict };

/** A worker says `ready` once, and then answers each job with one reply. */
export type Reply = "ready" | { result: JobResult } | { error: string };
