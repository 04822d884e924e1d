// Finds the submodules that lie in dependency folders, which the survey skips. `git status` starts git in each submodule
// that the index lists, and so runs whatever that submodule's config names.
import { dirname, join } from "node:path";
import { setBounded } from "../../../../core/base/bounded-map.ts";
import { attempt, realPath } from "../../../hosts/shared/files.ts";
import { entriesOf, readExact, statOf } from "../exact-paths.ts";
import { type Finding, isDependency, type Survey } from "../survey/index.ts";
import { workTreeOf } from "./repositories.ts";
import { listIndex } from "./tracked.ts";

/** The mode of a submodule, 0o160000, as an index stores it. */
const SUBMODULE_MODE = Buffer.from([0, 0, 0xe0, 0]);
const CACHED_INDEXES = 2000;

const known = new Map<string, { stamp: string; paths: string[] }>();

/** Spares most repositories the start of git. A split index keeps its entries in another file. */
const mayHaveSubmodules = (gitFolder: string) =>
  readExact(join(gitFolder, "index"))?.includes(SUBMODULE_MODE) !== false ||
  entriesOf(gitFolder).some(({ name }) => name.startsWith("sharedindex."));

function submodulesInDependencies({ root, gitFolder }: { root: string; gitFolder: string }): string[] {
  const stats = statOf(join(gitFolder, "index"));
  if (!stats) return [];
  const stamp = `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
  const last = known.get(root);
  if (last?.stamp === stamp) return last.paths;

  const listing = (mayHaveSubmodules(gitFolder) && attempt(() => listIndex(root, gitFolder))) || "";
  const paths = [...listing.matchAll(/(?:^|\0)160000 [^\t]+\t([^\0]+)/g)]
    .map(([, name = ""]) => name)
    .filter((name) => name.split("/").some(isDependency))
    .map((name) => join(root, name));
  setBounded(known, root, { stamp, paths }, CACHED_INDEXES);
  return paths;
}

/** Surveys a folder that a call can write, and the git folders of those submodules too. */
export function surveyWritable(survey: Survey, folder: string): Finding[] {
  const findings = survey(folder)?.findings ?? [];
  const seen = new Set<string>();
  // The loop also visits what it adds, because a submodule can have submodules.
  for (const { path } of findings) {
    const workTree = path.endsWith("/.git") && workTreeOf(dirname(path));
    for (const submodule of workTree ? submodulesInDependencies(workTree) : []) {
      if (seen.has(submodule) || realPath(submodule) !== submodule) continue;
      seen.add(submodule);
      findings.push(...(survey(submodule)?.findings ?? []).filter(({ kind }) => kind.startsWith("git-")));
    }
  }
  return findings;
}
