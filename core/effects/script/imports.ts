// Works out which local files an import statement could load.
import { absolute, parentOf } from "../engine/pattern.ts";
import { type Process, pathIn } from "../engine/process.ts";

/** Where an import could lead on the host. */
interface Import {
  /** One group for each file that would be loaded. A group is the paths that the file might have, most likely first. */
  candidates: string[][];
  /** The installed package that is imported if no local file is found. */
  package?: string;
}

/** Resolves a Python import in the file `from`. `searched` is the folders of `sys.path`. */
export function pythonImport(name: string, from: string | undefined, searched: string[]): Import {
  const [, dots = "", dotted = ""] = /^(\.*)(.*)$/.exec(name.replace(/\.?\*$/, "")) ?? [];
  const steps = dotted.split(".").filter(Boolean);
  const roots = dots ? [absolute(from ?? "/", "../".repeat(dots.length))] : searched;
  // Each package on the way is run, and the last step may be a module or only a name in one.
  const candidates = steps.map((_, at) =>
    roots.flatMap((root) =>
      [".py", "/__init__.py"].map((ending) => `${root}/${steps.slice(0, at + 1).join("/")}${ending}`),
    ),
  );
  return {
    candidates: dots ? [...candidates, [`${roots[0]}/__init__.py`]] : candidates,
    package: dots ? undefined : steps[0],
  };
}

/** Resolves an `import` or a `require` in the file `from`. */
export function javascriptImport(name: string, from: string | undefined, process: Process): Import {
  if (!/^\.{0,2}\//.test(name) && name !== "." && name !== "..")
    return { candidates: [], package: name.replace(/^node:/, "").split("/")[0] };
  const path = absolute(from ? parentOf(from) : pathIn(process, "."), name);
  const endings = ["", ".js", ".ts", ".tsx", ".mjs", ".cjs", ".json", "/index.js", "/index.ts"];
  return { candidates: [[...endings.map((ending) => path + ending), path.replace(/\.js$/, ".ts")]] };
}
