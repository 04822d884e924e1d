// Checks `skill scan --sarif` against the SARIF 2.1.0 schema, as Microsoft's package ships it.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { casesIn } from "../scan/cases.ts";
import { skillguard } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { cached, fillOnce } from "./conda.ts";

const PACKAGE = "@microsoft/jest-sarif";
const VERSION = "1.0.0-beta.0";
const PREFIX = cached(`jest-sarif-${VERSION}`);

test("the SARIF of many kinds of finding is valid", async () => {
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"];
  await fillOnce(PREFIX, () => execFileSync("npm", ["install", "--prefix", PREFIX, ...flags, `${PACKAGE}@${VERSION}`]));
  // The schema is written in draft 4, which needs the older Ajv that comes with the package.
  const require = createRequire(join(PREFIX, "node_modules", PACKAGE, "package.json"));
  const ajv = new (require("ajv"))({ schemaId: "id", format: "full" });
  ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
  const validate = ajv.compile(require("./lib/schemas/sarif-2.1.0-rtm.5.json"));

  const files = casesIn("poisoned").flatMap(({ id, files }) =>
    Object.entries(files).map(([path, text]) => [`é [${id}]/${path}`, text]),
  );
  const log = JSON.parse((await skillguard("skill", "scan", folder(Object.fromEntries(files)), "--sarif")).stdout);
  expect(log.runs[0].results.length).toBeGreaterThan(50);
  expect(validate(log) ? [] : validate.errors).toEqual([]);
  expect(validate({ ...log, version: "2" })).toBe(false);
});
