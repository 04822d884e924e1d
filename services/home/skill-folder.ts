import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { SkillguardError } from "../../core/base/errors.ts";
import { readPath } from "../../core/base/json.ts";
import { formatList } from "../../core/base/text.ts";
import { parseSource } from "../../core/input/document.ts";
import { POLICY_FILES, type SkillPackage } from "../../core/policy/skill.ts";
import { Id } from "../../core/protocol/names.ts";
import { readText } from "./files.ts";

/** The policy of a Skill's folder. A path to anything else is taken to be the policy itself. */
export function policyFileAt(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  const [file, rival] = POLICY_FILES.map((name) => join(path, name)).filter(existsSync);
  if (!file) throw new SkillguardError("invalid", `${path} has no ${formatList(POLICY_FILES, "or")}`);
  if (rival)
    throw new SkillguardError("invalid", `${path} has both ${basename(file)} and ${basename(rival)}; keep one`);
  return file;
}

/** Reads a Skill from its folder. It is named after the `name` in its SKILL.md, or else after the folder. */
export function readSkill(path: string): SkillPackage {
  const policy_file = policyFileAt(path);
  const policy = readText(policy_file);
  const manual = join(dirname(policy_file), "SKILL.md");
  const instructions = existsSync(manual) ? readText(manual) : "";
  const name = fitName(declaredName(instructions, manual) || basename(resolve(dirname(policy_file))));
  return { name, instructions, policy_file, policy, bind: {} };
}

function declaredName(instructions: string, file: string): string | undefined {
  // Only this line is parsed: descriptions in the wild are often not valid YAML.
  const [line, written] = /^name:(.*)$/m.exec(/^---\n(.*?)\n---/s.exec(instructions)?.[1] ?? "") ?? [];
  if (line === undefined) return undefined;
  try {
    const name = readPath(parseSource(line, file).value, ["name"]);
    return typeof name === "string" ? name : undefined;
  } catch {
    // Nor is a name such as `home: porch`.
    return written?.trim();
  }
}

/** Makes an id of a name, such as `porch-light` of "Porch Light". A name that would lose letters is left as it is. */
function fitName(name: string): string {
  const unaccented = name.normalize("NFKD").replace(/\p{Mark}/gu, "");
  const fitted = (unaccented.toLowerCase().match(/[\p{Letter}\p{Number}]+/gu) ?? []).join("-");
  return [name, fitted].find((candidate) => Id.safeParse(candidate).success) ?? name;
}
