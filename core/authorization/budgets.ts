import type { JsonObject } from "../base/json.ts";
import type { Instant } from "../base/time.ts";

/** What is stored of one action's past claims, for its budgets and its `max_change`. */
export type Spending = { at: Instant; args: JsonObject }[];
