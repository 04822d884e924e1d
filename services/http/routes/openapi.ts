import type { FastifyPluginAsync } from "fastify";
import { z } from "zod";
import { ERROR_CODES } from "../../../core/base/errors.ts";
import type { Operation } from "../../../core/protocol/operations/declare.ts";
import { OPERATIONS } from "../../../core/protocol/operations/index.ts";
import type { HttpDeps } from "../deps.ts";

/** Serves `/openapi.json`, which is generated from the operations table. */
export const openApiRoutes: FastifyPluginAsync<Pick<HttpDeps, "version">> = async (app, { version }) => {
  app.get("/openapi.json", () => openApiDocument(version));
};

const ErrorReply = z.object({ error: z.object({ code: z.enum(ERROR_CODES), message: z.string() }) });

function jsonContent(schema: z.ZodType, io: "input" | "output") {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return { "application/json": { schema: described } };
}

function pathItem(name: string, { summary, roles, input, output }: Operation) {
  return {
    post: {
      operationId: name,
      summary,
      description: `Roles: ${roles.join(", ")}.`,
      requestBody: { content: jsonContent(input, "input") },
      responses: {
        200: { description: "The answer. A block is an answer.", content: jsonContent(output, "output") },
        default: { $ref: "#/components/responses/Error" },
      },
    },
  };
}

function openApiDocument(version: string) {
  return {
    openapi: "3.1.0",
    info: { title: "Skillguard", version },
    security: [{ token: [] }],
    paths: Object.fromEntries(
      Object.entries(OPERATIONS).map(([name, operation]) => [`/v1/${name}`, pathItem(name, operation)]),
    ),
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: {
        Error: { description: "The request could not be answered.", content: jsonContent(ErrorReply, "output") },
      },
    },
  };
}
