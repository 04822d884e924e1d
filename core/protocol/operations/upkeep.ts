// Operations on the running home as a whole.
import { z } from "zod";
import { ROLES } from "../names.ts";
import { Nothing, operation } from "./declare.ts";

export const upkeepOperations = {
  status: operation({
    summary: "Say whether every local part is ready.",
    roles: ROLES,
    mayOverdraw: true,
    input: Nothing,
    output: z.object({
      ready: z.boolean(),
      version: z.string(),
      frozen: z.boolean(),
      /** The suspended agents, if there are any. Only owners and viewers are told of others than themselves. */
      suspended: z.array(z.string()).optional(),
      /** Tool calls are recorded and not blocked. */
      observing: z.boolean(),
      clock_synchronised: z.boolean(),
      mesh_url: z.string(),
      http_url: z.string(),
      parts: z.array(z.object({ name: z.string(), ready: z.boolean(), detail: z.string().optional() })),
    }),
  }),
  reload: operation({
    summary: "Read the config again and apply it. A config with an error changes nothing.",
    roles: ["owner"],
    extraTimeout: 120,
    input: Nothing,
    output: z.object({
      issued: z.array(z.string()),
      revoked: z.array(z.string()),
      /** The leases that ended with a removed principal, the places that still name it, and doubts about new house-wide rules. */
      warnings: z.array(z.string()).optional(),
    }),
  }),
};
