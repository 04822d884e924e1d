// Writes the JSON Schemas into schemas/. Run it with `npm run schemas`.
import { writeFileSync } from "node:fs";
import { JSON_SCHEMAS } from "./json-schemas.ts";

for (const [name, schema] of Object.entries(JSON_SCHEMAS))
  writeFileSync(new URL(`../schemas/${name}`, import.meta.url), `${JSON.stringify(schema)}\n`);
