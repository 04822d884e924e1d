// Every operation, declared once. NATS, HTTP, the OpenAPI file and the client's types all come from this table.

import type { z } from "zod";
import type { Seconds } from "../../base/time.ts";
import type { Caller } from "../names.ts";
import { accessOperations } from "./access.ts";
import { actuationOperations } from "./actuation.ts";
import { approvalOperations } from "./approvals.ts";
import { auditOperations } from "./audit.ts";
import { authorityOperations } from "./authority.ts";
import { evidenceOperations } from "./evidence.ts";
import { messagingOperations } from "./messaging.ts";
import { reviewOperations } from "./review.ts";
import { upkeepOperations } from "./upkeep.ts";

export const OPERATIONS = {
  ...messagingOperations,
  ...evidenceOperations,
  ...authorityOperations,
  ...approvalOperations,
  ...actuationOperations,
  ...reviewOperations,
  ...auditOperations,
  ...accessOperations,
  ...upkeepOperations,
};

export type OperationName = keyof typeof OPERATIONS;
export type UrgentOperation = {
  [Name in OperationName]: true extends (typeof OPERATIONS)[Name]["urgent"] ? Name : never;
}[OperationName];
export type Input<Name extends OperationName> = z.input<(typeof OPERATIONS)[Name]["input"]>;
export type Output<Name extends OperationName> = z.output<(typeof OPERATIONS)[Name]["output"]>;

/** An input as a handler receives it, with its defaults filled in. */
export type Parsed<Name extends OperationName> = z.output<(typeof OPERATIONS)[Name]["input"]>;

/** `waited` is the longest that the request can have waited for the gateway, in a queue or through a stall. */
export type Handlers<Names extends OperationName = OperationName> = {
  [Name in Names]: (input: Parsed<Name>, caller: Caller, waited?: Seconds) => Output<Name> | Promise<Output<Name>>;
};

export function isOperation(name: string): name is OperationName {
  return Object.hasOwn(OPERATIONS, name);
}
