// Reads a call's error messages for the files and variables that the sandbox kept from it.
import { accessSync, constants } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Resource } from "../../../../core/review/resources.ts";
import { ancestorsOf, attempt, realPath } from "../../../hosts/shared/files.ts";
import type { Draft } from "../draft.ts";
import { statOf } from "../exact-paths.ts";
import { isUnder, KERNEL_FOLDERS } from "../places.ts";
import { isInClass } from "../survey/classes.ts";

const BUSY = /resource busy|EBUSY/i;
const NOT_WRITABLE = new RegExp(`read-only file ?system|EROFS|${BUSY.source}`, "i");
const REFUSED = /permission denied|operation not permitted|EACCES|EPERM|connection refused|ECONNREFUSED/i;
const MISSING = /no such file|ENOENT|not found|cannot find|can't open|does not exist|nonexistent/i;
const REMOVING = /cannot remove|failed to (remove|delete)/i;
const CREATING = /cannot (create|touch)|could not create|mkdir/i;

const MAX_LINES = 200;
const MAX_RESOURCES = 5;

/** Returns the words of a message that may be paths: what is quoted, what stands before the error, and any with a slash. */
function pathsIn(line: string): string[] {
  const quoted = [...line.matchAll(/['"‘`]([^'"’`]+)['"’`]/g)].map(([, text = ""]) => text);
  const withSlash = line.match(/(?<![^\s(=])[~.\w@-]*\/[^\s'"’`:,;()]+/g) ?? [];
  const beforeError = line.split(": ").slice(0, -1).at(-1) ?? "";
  // Go and dash put words before the name, as in `open notes.txt` and `cannot create notes.txt`.
  const bare = beforeError.replace(/^(open|mkdir|stat|cannot \w+|could not [\w ]+ file|(unable|failed) to \w+) /, "");
  const isName = /^[~./]/.test(bare) || /^[^\s'"‘`]+$/.test(bare);
  return quoted.length > 0
    ? quoted
    : isName && !/^(error|warning|fatal|\w+Error|E[A-Z]+)$/.test(bare)
      ? [bare]
      : withSlash;
}

const userCan = (mode: number, path: string) => attempt(() => accessSync(path, mode) ?? true) === true;

/** Returns what to ask for, if it was the sandbox that caused this message about this path. */
function resourceFor(draft: Draft, line: string, path: string): Resource | undefined {
  const { view, hidden } = draft;
  // No yes opens these, so there is nothing to ask for.
  if (isUnder([...hidden, ...KERNEL_FOLDERS], path) || isInClass("settings", path, false)) return undefined;
  const stats = statOf(path);
  const mount = view.at(path);
  const isScratch = mount.kind === "substitute" && mount.writable;
  const holder = ancestorsOf(path).find((ancestor) => statOf(ancestor)) ?? "/";
  // To remove a protected folder takes one yes for the folder, and not one for each file in it.
  const mountPoint = view.mountPointOf(path);
  const isRemovingFolder = REMOVING.test(line) && view.canChange(dirname(mountPoint));
  const write: Resource = { kind: "write", target: isRemovingFolder ? mountPoint : path.replace(/\.lock$/, "") };
  const isKeptFromWriting = !view.canChange(path) && !isScratch && userCan(constants.W_OK, holder);
  const isKeptFromReading = stats !== undefined && !view.shows(path) && userCan(constants.R_OK, path);

  if (NOT_WRITABLE.test(line)) return isKeptFromWriting ? write : undefined;
  if (stats?.isSocket()) return isKeptFromReading ? write : undefined;
  if (REFUSED.test(line)) {
    if (isKeptFromReading && !isScratch) return { kind: "read", target: path };
    // Seatbelt refuses a write in these words. On Linux they come from the file's own mode.
    return /not permitted|EPERM/.test(line) && isKeptFromWriting ? write : undefined;
  }
  if (isKeptFromReading) return { kind: "read", target: path };
  return CREATING.test(line) && holder === dirname(path) && !view.shows(holder) && isKeptFromWriting
    ? write
    : undefined;
}

export function explain(draft: Draft, cwd: string, removed: string[], stderr: string): Resource[] {
  const files = stderr
    .split("\n")
    .filter((line) => [NOT_WRITABLE, REFUSED, MISSING].some((error) => error.test(line)))
    .slice(-MAX_LINES)
    .flatMap((line) =>
      pathsIn(line.slice(0, 2000)).flatMap((name) => {
        const path = realPath(resolve(cwd, name.replace(/^~(?=\/)/, draft.home)));
        // A folder cannot be renamed because of the guarded files in it, so those are what to ask for.
        const causes = BUSY.test(line) && draft.view.canChange(path) ? draft.view.below(path) : [path];
        return causes.flatMap((cause) => resourceFor(draft, line, cause) ?? []);
      }),
    );
  const words = new Set(stderr.match(/\w+/g));
  const variables = removed.filter((name) => words.has(name)).map((target): Resource => ({ kind: "env", target }));
  const unique = new Map([...files, ...variables].map((resource) => [resource.kind + resource.target, resource]));
  return [...unique.values()].slice(0, MAX_RESOURCES);
}
