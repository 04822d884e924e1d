import { z } from "zod";
import { ERROR_CODES } from "../../../core/base/errors.ts";
import type { Operation } from "../../../core/protocol/operations/declare.ts";
import { OPERATIONS } from "../../../core/protocol/operations/index.ts";

const ErrorReply = z.object({ error: z.object({ code: z.enum(ERROR_CODES), message: z.string() }) });

function json(schema: z.ZodType, io: "input" | "output") {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return { "application/json": { schema: described } };
}

function pathOf(name: string, { summary, roles, input, output }: Operation) {
  return {
    post: {
      operationId: name,
      summary,
      description: `Roles: ${roles.join(", ")}.`,
      requestBody: { content: json(input, "input") },
      responses: {
        200: { description: "The answer. A block is an answer.", content: json(output, "output") },
        default: { $ref: "#/components/responses/Error" },
      },
    },
  };
}

export function openApi(version: string) {
  return {
    openapi: "3.1.0",
    info: { title: "Skillguard", version },
    security: [{ token: [] }],
    paths: Object.fromEntries(
      Object.entries(OPERATIONS).map(([name, declared]) => [`/v1/${name}`, pathOf(name, declared)]),
    ),
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { Error: { description: "The request could not be answered.", content: json(ErrorReply, "output") } },
    },
  };
}
