// JSON Schemas of the files that people write, for their editors. `npm run schemas` writes them to schemas/.
import { z } from "zod";
import { ConfigFile } from "../core/config/schema.ts";
import { PolicyList, SinglePolicy } from "../core/policy/schema.ts";

const describe = (title: string, schema: z.ZodType) => ({
  title,
  ...z.toJSONSchema(schema, { io: "input", target: "draft-7", reused: "ref" }),
});

export const JSON_SCHEMAS = {
  "skillguard.schema.json": describe("skillguard.yaml", ConfigFile),
  "policy.schema.json": describe("policy.yaml", z.union([PolicyList, SinglePolicy])),
};
