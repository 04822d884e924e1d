// Files that a confined call may lose or scribble on with no question. Undo can bring back a wrong guess.

import { pathClass } from "./glob-list.ts";
import { type HostPaths, isDerived, isSettingsFile, zoneOf } from "./path-classes.ts";
import { baseName, isExact, isGlob, isWithin, overlap, parentOf } from "./pattern.ts";
import type { TouchOptions } from "./touch-options.ts";
import type { VirtualFs } from "./virtual-fs.ts";

const isToolOutput = pathClass([
  ...["out/", "_build/", ".build/", "build-*/", "build_*/", "cmake-build-*/", "cmakefiles/", "cmakecache.txt", "obj/"],
  ...["dist-*/", "_site/", ".output/", ".nuxt/", ".svelte-kit/", ".astro/", ".angular/", ".docusaurus/", ".expo/"],
  ...[".turbo/", ".vite/", ".parcel-cache/", ".sass-cache/", ".eslintcache", "*.tsbuildinfo", "storybook-static/"],
  ...[".tox/", ".nox/", ".eggs/", "*.egg/", ".hypothesis/", ".ipynb_checkpoints/", "*-venv/", "*_venv/", "venv*/"],
  ...[
    "htmlcov/",
    ".coverage",
    ".coverage.*",
    ".nyc_output/",
    "test-results/",
    "playwright-report/",
    "*.gcda",
    "__snapshots__/",
  ],
  ...[".gradle/", ".dart_tool/", ".stack-work/", "zig-out/", ".zig-cache/", "deriveddata/", "pods/", ".terraform/"],
  ...["bower_components/", ".pnpm-store/", "package-lock.json", "*.pyo", "*.so", "*.a", "*.d", "*.obj", "*.pid"],
  ...["generated/", "__generated__/", "screenshots/", ".playwright-mcp/", ".wrangler/", ".benchmarks/", "*.log.*"],
  ...[
    "*.db-wal",
    "*.db-shm",
    "*.db-journal",
    "*.snap.new",
    "*.actual",
    "test_output/",
    "test-output/",
    "*.prof",
    "debug_*",
    "debug-*",
    "scratch*",
  ],
  ...["unpacked*/", "extracted/", "*_extracted/", "*-extracted/", "thumbnails/", "*.rej", ".~lock.*", "thumbs.db"],
]);

/** A numbered series that a converter wrote, such as `p-*.png`, or a folder of such images. */
const PAGE_IMAGES = /\/(\w+[-_]|(pages|slides|previews?|renders?|thumbs|frames)\/)\*\.(png|jpe?g|ppm)$/;

/** The parts of an Office file that has been unpacked. The file itself still holds them. */
const OFFICE_PARTS =
  /\/((ppt|word|xl)\/(_rels|media|theme|charts|diagrams|drawings|embeddings|(notesS|s)lide\w+|worksheets)|\[trash\])(\/|$)/;

/** In a build's recipe, these names are output too. Elsewhere they often hold source. */
const RECIPE_OUTPUT = /\/(bin|libs?|es|esm|cjs|umd|types|site|public|gen|generated|output|release|bundle)(\/\*)?$/;

/** Where programs keep caches and profiles of their own. The sandbox gives them its own, or none. */
const PROGRAMS_OWN_FOLDERS = [
  ...[".cache", ".npm", ".fontconfig", ".matplotlib", ".config/matplotlib", ".config/libreoffice"],
  ...["Library/Caches", "Library/Application Support/LibreOffice"],
];

/** Whether a write goes to a program's own cache, or only makes sure of the home or a folder above the workspace. */
export function isIdleWrite(path: string, { makesFolder }: TouchOptions, { home, workspace }: HostPaths): boolean {
  const existsAlready = Boolean(makesFolder) && [home, workspace].some((folder) => isWithin(path, folder));
  return existsAlready || PROGRAMS_OWN_FOLDERS.some((folder) => isWithin(`${home}/${folder}`, path));
}

/**
 * Whether a confined call writes a file in the conversation's own temporary folder, or reads back one that it made
 * there. Such a file is a test's fixture, even if it is called `.env` or `CLAUDE.md`.
 */
export function isOwnFixture(
  kind: "read" | "write" | "delete",
  path: string,
  paths: HostPaths,
  disk: VirtualFs,
): boolean {
  if (!paths.confined || zoneOf(path, paths) !== "temporary" || !isExact(path) || isGlob(path)) return false;
  const isUsers = [paths.home, ...paths.guarded, ...(paths.settings ?? [])].some((folder) => isWithin(folder, path));
  const mayBeNew = kind === "write" || isSettingsFile(path);
  return !isUsers && (disk.made.has(path) || (mayBeNew && disk.look(path, "place")?.kind === "missing"));
}

/** Whether a build or a tool can make a file again. `below` is its path from the workspace, or from a hole, down. */
export const canBeMadeAgain = (below: string) =>
  isDerived(below) || PAGE_IMAGES.test(below) || OFFICE_PARTS.test(below) || isToolOutput(below.replaceAll("*", "_"));

export const isRecipeOutput = (path: string) => RECIPE_OUTPUT.test(path);

/** Whether a deletion takes only the one file that it names, or one database with its journal, as `app.db*` does. */
export function isOneFile(given: string, disk: VirtualFs): boolean {
  const path = given.replace(/(?<=\w\.(db|sqlite3?))\*$/, "");
  if (!isExact(path) || isGlob(path) || path.includes("/.git/")) return false;
  const kind = disk.look(path, "place")?.kind;
  return kind === "file" || (kind === "missing" && /[^/.]\.([a-z]\w{1,4}|sqlite3?)$/i.test(path));
}

/** Whether a glob in one folder matches files that the conversation made, and no others. */
export function matchesOnlyMadeFiles(glob: string, disk: VirtualFs): boolean {
  const folder = parentOf(glob);
  const matches = (path: string) => overlap(glob, path) === "same";
  if (!isGlob(glob) || isGlob(folder) || !isExact(folder) || ![...disk.made].some(matches)) return false;
  const entries = disk.look(folder, "content")?.entries ?? [];
  return entries.map((entry) => `${folder}/${baseName(entry)}`).every((path) => !matches(path) || disk.made.has(path));
}
