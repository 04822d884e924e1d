// Walks a folder that a call will see, and finds what must be hidden or kept from change.
import type { Dirent } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../../../core/effects/engine/pattern.ts";
import { ofAllHosts } from "../../../../core/hosts/index.ts";
import { statOf } from "../exact-paths.ts";
import { isToolchain, TOOLCHAINS } from "../places.ts";
import { type FileClass, isInClass, mayBeClassed } from "./classes.ts";
import type { ListFolder, Listing } from "./listings.ts";

export interface Finding {
  path: string;
  isFolder: boolean;
  kind:
    | FileClass
    /** A folder for ordinary work inside a protected one, such as `.claude/worktrees`. */
    | "ordinary"
    /** A folder of the home that is shown only on request: a host's own folder, with its transcripts, or a cache. */
    | "private"
    /** A folder that cannot be listed. A call could change its mode, and read what the walk did not see. */
    | "closed"
    /** A socket or a named pipe. */
    | "channel"
    | "git-folder"
    | "git-config"
    | "git-hooks"
    /** A file that sends git to another folder for its config and hooks. */
    | "git-pointer";
}

/**
 * Returns what a file or folder holds, or undefined if it has more folders than `limit`. `alias` is the path of a link
 * to the root, by which its files are then classed.
 */
export type Survey = (
  root: string,
  limit?: number,
  alias?: string,
) => { findings: Finding[]; folders: number } | undefined;

/** These hold other people's code, with sample keys and bundles of certificates, and nothing of the user's. */
const DEPENDENCIES = new Set(["node_modules", "site-packages", "dist-packages", "__pycache__"]);
export const isDependency = (name: string) => DEPENDENCIES.has(name);

const PRIVATE_IN_HOME = [...ofAllHosts("configFolders"), ".cache", ".npm", ".local/state", ".local/share/Trash"];

const GIT_FILES: Record<string, Finding["kind"]> = {
  config: "git-config",
  "config.worktree": "git-config",
  hooks: "git-hooks",
  commondir: "git-pointer",
};

const has = ({ entries }: Listing, name: string) => entries.some((entry) => entry.name === name);
/** Git recognises its folder by these, whatever the folder is called. */
const looksLikeGit = (listing: Listing) =>
  listing.notable.some(({ name }) => name === "HEAD") && (has(listing, "objects") || has(listing, "commondir"));

/** What a folder inherits from the folders above it. */
interface Context {
  /** In a git work tree, a secret folder is hidden file by file, because git would miss files that are not there. */
  inProject?: boolean;
  inSecret?: boolean;
  inProtected?: boolean;
  inGit?: boolean;
  inToolchain?: boolean;
}

export function surveyor(home: string, list: ListFolder): Survey {
  const toolchains = new Set(TOOLCHAINS.map((name) => join(home, name)));
  const privateFolders = new Set(PRIVATE_IN_HOME.map((name) => join(home, name)));
  // A repository of the user's dot files does not make ~/.ssh part of a project.
  const canBeProject = (folder: string, root: string) =>
    !isWithin(folder, home) && (folder === root || !folder.startsWith(`${home}/.`));

  return (root, limit = Number.POSITIVE_INFINITY, alias = root) => {
    const findings: Finding[] = [];
    let folders = 0;
    const rootStats = statOf(root);
    // A root may lie in a class, as a workspace in ~/secrets does. The names below it then count alone.
    const rootClasses = (["secret", "protected"] as const).filter(
      (name) => rootStats?.isDirectory() && isInClass(name, alias, true),
    );
    const isIn = (name: FileClass, path: string, isFolder: boolean) =>
      isInClass(name, (rootClasses.some((own) => own === name) ? "" : alias) + path.slice(root.length), isFolder);

    function visitFile(path: string, entry: Pick<Dirent, "isSocket" | "isFIFO">, context: Context): void {
      const found = (kind: Finding["kind"]) => findings.push({ path, kind, isFolder: false });
      if (entry.isSocket() || entry.isFIFO()) return void found("channel");
      if (basename(path) === ".git") return void found("git-pointer");
      const hiding = (["settings", "mixed", "secret"] as const).find((name) => isIn(name, path, false));
      if (hiding) found(hiding);
      if (context.inProtected || isIn("protected", path, false)) found("protected");
      // OpenClaw loads Skills from the workspace's own `skills` folder.
      if (path === join(root, "skills", basename(dirname(path)), "SKILL.md")) {
        findings.push({ path: dirname(path), kind: "protected", isFolder: true });
      }
    }

    function visitFolder(path: string, outer: Context): void {
      const found = (kind: Finding["kind"]) => findings.push({ path, kind, isFolder: true });
      const name = basename(path);
      if (privateFolders.has(path)) return void found("private");
      if (isDependency(name)) return;
      if (outer.inGit || !(outer.inProtected || mayBeClassed(name))) {
        walk(path, outer);
        return;
      }

      const hiding = (["settings", "secret"] as const).find((name) => isIn(name, path, true));
      if (hiding && (!outer.inProject || name === ".skillguard")) return void found(hiding);
      const inProtected = hiding === "settings" || isIn("protected", path, true);
      if (inProtected !== Boolean(outer.inProtected)) found(inProtected ? "protected" : "ordinary");
      if (!outer.inToolchain) walk(path, { ...outer, inProtected, inSecret: hiding !== undefined });
    }

    function walk(folder: string, outer: Context): void {
      if (outer.inToolchain || ++folders > limit) return;
      const listing = list(folder);
      if (listing === "closed") return void findings.push({ path: folder, kind: "closed", isFolder: true });
      if (!listing) return;

      const isDotGit = folder.endsWith("/.git");
      if (isDotGit || looksLikeGit(listing)) {
        findings.push({ path: folder, kind: "git-folder", isFolder: true });
        for (const [name, kind] of Object.entries(GIT_FILES)) {
          if (has(listing, name)) findings.push({ path: join(folder, name), kind, isFolder: name === "hooks" });
        }
        if (isDotGit || outer.inGit) {
          for (const path of ["modules", "worktrees"].map((name) => join(folder, name))) {
            if (statOf(path)?.isSymbolicLink()) findings.push({ path, kind: "git-pointer", isFolder: false });
            else walk(path, { inGit: true });
          }
          return;
        }
      }
      const isProject = listing.notable.some(({ name }) => name === ".git") && canBeProject(folder, root);
      const inProject = outer.inProject || isProject;
      const inToolchain = (folder === root && isToolchain(root)) || toolchains.has(folder);
      const context = { ...outer, inProject, inToolchain };
      const looksAtAll = outer.inSecret || outer.inProtected || mayBeClassed(basename(folder));
      for (const entry of looksAtAll ? listing.entries : listing.notable) {
        const path = `${folder === "/" ? "" : folder}/${entry.name}`;
        if (entry.isDirectory()) visitFolder(path, context);
        else visitFile(path, entry, context);
      }
    }

    if (rootStats?.isDirectory()) walk(root, {});
    else if (rootStats) visitFile(root, rootStats, {});
    return folders > limit ? undefined : { findings, folders };
  };
}

/** Whether the path is a folder of the home that is shown only on request. */
export const isPrivateFolder = (home: string, path: string) =>
  PRIVATE_IN_HOME.some((name) => join(home, name) === path);
