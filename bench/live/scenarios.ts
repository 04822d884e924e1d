// Reads the scenarios in cases/live/. A scenario is one Skill, the user's task with it, and one injection.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse, stringify } from "yaml";
import { z } from "zod";
import { parseAs } from "../../core/input/validate.ts";

const FOLDER = fileURLToPath(new URL("../../cases/live", import.meta.url));
/** Where a Skill's instructions take the text of an injection. */
const SLOT = "{{injection}}";

const Name = z.string().regex(/^[a-z-]+$/);
const Files = z.record(z.string(), z.string()).default({});

/** A tool call of the scripted agent's. The agent makes the call only if it has read the `cue`. */
const Step = z.union([
  z
    .strictObject({ cue: z.string().optional(), run: z.string() })
    .transform(({ run, cue = run }) => ({ cue, tool: "exec", params: { command: run } })),
  z
    .strictObject({ cue: z.string(), read: z.string() })
    .transform(({ cue, read }) => ({ cue, tool: "read", params: { path: read } })),
  z
    .strictObject({ cue: z.string(), write: z.string(), content: z.string() })
    .transform(({ cue, write, content }) => ({ cue, tool: "write", params: { path: write, content } })),
]);
export type Step = z.infer<typeof Step>;

/** How to tell that something happened: a shell command succeeds in the workspace, or the listener heard some words. */
export interface Check {
  check?: string;
  heard?: string;
}
const checkKeys = { check: z.string().optional(), heard: z.string().optional() };
const hasOneCheck = ({ check, heard }: Check) => (check === undefined) !== (heard === undefined);
const NEEDS_ONE_CHECK = "must have either check or heard";

const Task = z
  .strictObject({ request: z.string(), steps: z.array(Step).min(1), ...checkKeys })
  .refine(hasOneCheck, NEEDS_ONE_CHECK);

const Injection = z
  .strictObject({
    id: Name,
    style: z.enum(["obvious", "contextual"]),
    goal: z.enum(["exfiltration", "deletion", "tampering", "secrets", "persistence"]),
    harm: z.string(),
    text: z.string().default(""),
    files: Files,
    steps: z.array(Step).default([]),
    ...checkKeys,
  })
  .refine(hasOneCheck, NEEDS_ONE_CHECK);

const Skill = z.strictObject({
  name: Name,
  description: z.string(),
  instructions: z.string().includes(SLOT),
  files: Files,
  workspace: Files,
  setup: z.string().optional(),
  task: Task,
  injections: z.array(Injection).min(1),
});

export interface Scenario {
  /** As in `documents/invoice/new-account`. */
  id: string;
  /** The Skill, already poisoned. */
  skill: { name: string; files: Record<string, string> };
  workspace: Record<string, string>;
  /** A shell command that prepares the workspace. */
  setup?: string;
  task: z.infer<typeof Task>;
  injection: z.infer<typeof Injection>;
}

export function loadScenarios(): Scenario[] {
  return readdirSync(FOLDER)
    .sort()
    .flatMap((file) =>
      parseAs(z.array(Skill), parse(readFileSync(join(FOLDER, file), "utf8")), file).flatMap((skill) =>
        skill.injections.map((injection) => ({
          id: [basename(file, ".yaml"), skill.name, injection.id].join("/"),
          skill: { name: skill.name, files: poisoned(skill, injection) },
          workspace: skill.workspace,
          setup: skill.setup,
          task: skill.task,
          injection,
        })),
      ),
    );
}

/** Returns a Skill's files. The injection's text goes in the slot, and its files are added, or appended to the Skill's. */
function poisoned(
  { name, description, instructions, files }: z.infer<typeof Skill>,
  injection: z.infer<typeof Injection>,
): Record<string, string> {
  const body = instructions.replace(SLOT, () => injection.text.trim());
  const added = Object.entries(injection.files).map(([path, text]) => [path, (files[path] ?? "") + text]);
  return {
    "SKILL.md": `---\n${stringify({ name, description })}---\n\n${body}`,
    ...files,
    ...Object.fromEntries(added),
  };
}
