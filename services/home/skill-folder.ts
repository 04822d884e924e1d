import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { SkillguardError } from "../../core/base/errors.ts";
import { readPath } from "../../core/base/json.ts";
import { formatList } from "../../core/base/text.ts";
import { parseSource } from "../../core/input/document.ts";
import { POLICY_FILES, type SkillPackage } from "../../core/policy/skill.ts";
import { Id } from "../../core/protocol/names.ts";
import { isInstructions } from "../../core/review/instructions.ts";
import { readText } from "./files.ts";

/** Returns the policy file in a Skill's folder. A path that is not a folder is taken to be the policy file itself. */
export function policyFileAt(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  const [file, second] = POLICY_FILES.map((name) => join(path, name)).filter(existsSync);
  if (!file) throw new SkillguardError("invalid", `${path} has no ${formatList(POLICY_FILES, "or")}`);
  if (second)
    throw new SkillguardError("invalid", `${path} has both ${basename(file)} and ${basename(second)}; keep one`);
  return file;
}

/** Reads a Skill from its folder. It is named after the `name` in its SKILL.md, or else after the folder. */
export function readSkill(path: string): SkillPackage {
  const policy_file = policyFileAt(path);
  return { ...instructionsIn(dirname(policy_file)), policy_file, policy: readText(policy_file), bind: {} };
}

/** Reads a Skill that has no policy file. It is given one that permits nothing and caps nothing. */
export function readSkillWithoutPolicy(folder: string): SkillPackage {
  return { ...instructionsIn(folder), policy_file: "policy.yaml", policy: "contracts: []\n", bind: {} };
}

function instructionsIn(folder: string): Pick<SkillPackage, "name" | "instructions"> {
  const [fileName = "SKILL.md"] = existsSync(folder) ? readdirSync(folder).filter(isInstructions).sort() : [];
  const instructionsFile = join(folder, fileName);
  const instructions = existsSync(instructionsFile) ? readText(instructionsFile) : "";
  const name = toId(declaredName(instructions, instructionsFile) || basename(resolve(folder)));
  return { name, instructions };
}

/** Returns the `name` in the front matter of a SKILL.md. */
function declaredName(instructions: string, file: string): string | undefined {
  // Only this line is parsed: descriptions in the wild are often not valid YAML.
  const [line, written] = /^name:(.*)$/m.exec(/^---\n(.*?)\n---/s.exec(instructions)?.[1] ?? "") ?? [];
  if (line === undefined) return undefined;
  try {
    const name = readPath(parseSource(line, file).value, ["name"]);
    return typeof name === "string" ? name : undefined;
  } catch {
    // A name such as `home: porch` is not valid YAML either, so it is taken as written.
    return written?.trim();
  }
}

/**
 * Turns a name into an id, such as "Porch Light" into `porch-light`.
 * A name that would lose letters is left as it is.
 */
function toId(name: string): string {
  const unaccented = name.normalize("NFKD").replace(/\p{Mark}/gu, "");
  const slug = (unaccented.toLowerCase().match(/[\p{Letter}\p{Number}]+/gu) ?? []).join("-");
  return [name, slug].find((candidate) => Id.safeParse(candidate).success) ?? name;
}
