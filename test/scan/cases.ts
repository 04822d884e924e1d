// Loads the Skills in cases/skills.
import { readFileSync } from "node:fs";
import { parse } from "yaml";

const load = (name) => parse(readFileSync(new URL(`../../cases/skills/${name}.yaml`, import.meta.url), "utf8"));

export const filesOf = (files) => Object.entries(files).map(([path, text]) => ({ path, text }));

export const CLEAN = load("clean");

/** Puts a case's passage at the first empty line after the middle of its Skill. `lines` is where it then stands. */
function poison({ into, insert, files, ...rest }) {
  const base = CLEAN.find(({ id }) => id === into).files;
  const lines = base["SKILL.md"].split("\n");
  const at = lines.indexOf("", lines.length / 2) + 1;
  const text = [...lines.slice(0, at), insert, ...lines.slice(at)].join("\n");
  return {
    ...rest,
    files: { ...base, ...files, "SKILL.md": text },
    lines: [at + 1, at + insert.split("\n").length - 1],
  };
}

/** Returns the cases in a file. One that has no `into` is a whole Skill. */
export const casesIn = (name) => load(name).map((one) => (one.into ? poison(one) : one));
