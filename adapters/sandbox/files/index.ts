// Turns a confinement into the files that one shell call can see and change, and into its environment.
// survey/ finds the files that need guarding, mounts/ and git/ guard them, and after/ undoes what mounts cannot stop.
import { closeSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Confinement } from "../../../core/review/confinement.ts";
import type { Resource } from "../../../core/review/resources.ts";
import { realPath } from "../../hosts/shared/files.ts";
import { codeFolder } from "../../hosts/shared/own-code.ts";
import { stateFolder } from "../../hosts/shared/state-folder.ts";
import type { Environment } from "../platform.ts";
import { explain } from "./after/explain.ts";
import { noteOwnWork } from "./after/own-work.ts";
import { type Undone, watchProtectedWrites } from "./after/protected-writes.ts";
import type { Draft, Memory } from "./draft.ts";
import { scrub } from "./environment.ts";
import { IS_LINUX, statOf } from "./exact-paths.ts";
import { guardGit } from "./git/index.ts";
import { bubblewrapArguments, groundMounts } from "./mounts/bubblewrap.ts";
import { provideCaches } from "./mounts/caches.ts";
import { guardFiles, showExtra } from "./mounts/guard.ts";
import { pinScripts } from "./mounts/scripts.ts";
import { type PathLists, pathLists } from "./mounts/seatbelt.ts";
import { showFiles } from "./mounts/show.ts";
import { socketLauncher, sortChannels } from "./mounts/sockets.ts";
import { type Stages, stageNamedFiles, unstage } from "./mounts/staging.ts";
import { View } from "./mounts/view.ts";
import { type Finding, surveyor } from "./survey/index.ts";
import { rememberListings } from "./survey/listings.ts";
import { systemSecrets } from "./survey/system-secrets.ts";

export { setAsideFolder } from "./after/set-aside.ts";
export type { Undone };

export interface FileGuardOptions {
  home: string;
  /** The real folder that calls see as /tmp. */
  temporary: string;
  /** A folder for the guard's working files. The caller removes it when the conversation's processes have ended. */
  privateFolder: string;
  /** The real folder for the caches of ordinary calls. A widened call gets empty ones. */
  caches: string;
  /** For a widened call, the real folder behind the other calls' /tmp, where its scripts may be. */
  conversationTemporary?: string;
}

export interface CallOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  /** Files to show read-only, whatever else is at their paths. */
  extra: { from: string; to: string }[];
  /** The number that the first of `descriptors` will have in bubblewrap. */
  firstDescriptor: number;
}

export interface GuardedCall {
  /** The call's whole file system. It needs a process namespace, no capabilities, and no further user namespaces. */
  bwrapArgs: string[];
  /** Open files to pass to bubblewrap, in order. `finish` closes them. */
  descriptors: number[];
  /** The words to put before the command, inside the sandbox. */
  launcher: string[];
  env: Environment;
  /** The same view, for Seatbelt. */
  readonly paths: PathLists;
  /** Must be called once, when the call has ended or has failed to start. It returns the writes that it undid. */
  finish(): Undone[];
  /** Undoes the protected writes that the call's background jobs have made since, and returns them. */
  recheck(): Undone[];
  /** Returns what the sandbox seems to have kept from the call, to judge by its error messages. */
  explain(stderr: string): Resource[];
}

export interface FileGuard {
  /** Throws an error with a message for the agent if the call must not run. */
  prepare(confinement: Confinement, call: CallOptions): GuardedCall;
}

/** Makes a folder if it is missing, and returns its path without links. */
function realFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realPath(folder);
}

/** Returns the guard for one conversation. It remembers what it has searched, and what the conversation has made. */
export function createFileGuard(options: FileGuardOptions): FileGuard {
  const home = realPath(options.home);
  const temporary = realFolder(options.temporary);
  const privateFolder = realFolder(options.privateFolder);
  const caches = realFolder(options.caches);
  const alwaysHidden = [realPath(stateFolder()), realPath(join(home, ".skillguard")), privateFolder, caches];
  const list = rememberListings();
  const memory: Memory = {
    list,
    survey: surveyor(home, list),
    since: Date.now(),
    made: new Map(),
    clones: new Set(),
    tooLarge: new Set(),
  };

  function prepare(confinement: Confinement, { cwd, extra, firstDescriptor, ...call }: CallOptions): GuardedCall {
    const { env: userEnv, removed, secretFiles } = scrub(call.env, confinement);
    const env = { ...userEnv, ...confinement.env };
    const draft: Draft = {
      confinement,
      userEnv,
      home,
      temporary,
      folder: mkdtempSync(join(privateFolder, "call-")),
      // Hosts list Skillguard's code with the rest, but it holds no secret, and `skillguard send` needs it.
      hidden: [...alwaysHidden, ...confinement.hidden.filter((path) => path !== codeFolder())],
      memory,
      view: new View(),
      writable: [],
      findings: [],
      standIns: new Map(),
      watched: new Set(),
      links: new Map(),
    };
    const stages: Stages = new Map();
    const descriptors: number[] = [];
    const release = () => {
      for (const descriptor of descriptors.splice(0)) closeSync(descriptor);
      // A background job may still be using a stage, or a widened call's caches.
      if (stages.size === 0 && !confinement.widened) rmSync(draft.folder, { recursive: true });
    };

    try {
      showFiles(draft, cwd);
      const keyFiles = secretFiles
        .filter((path) => statOf(path)?.isFile())
        .map((path): Finding => ({ path, kind: "secret", isFolder: false }));
      draft.findings = draft.findings.concat(keyFiles, systemSecrets(draft));
      const channels = sortChannels(draft);
      draft.findings = draft.findings.filter(({ kind }) => kind !== "channel").concat(channels.foreign);
      guardFiles(draft);

      provideCaches(draft, confinement.widened ? join(draft.folder, "caches") : caches, env);
      for (const { from, to } of extra) showExtra(draft, from, realPath(to));
      const adoptGitConfig = guardGit(draft, env);
      pinScripts(draft, stages, options.conversationTemporary && realPath(options.conversationTemporary));
      if (IS_LINUX) stageNamedFiles(draft, stages);
      for (const name of ["TMPDIR", "TMP", "TEMP", "XDG_RUNTIME_DIR"]) {
        if (name === "TMPDIR" || name in env) env[name] = confinement.env[name] ?? (IS_LINUX ? "/tmp" : temporary);
      }

      const removeMountPoints = IS_LINUX ? groundMounts(draft, stages) : () => {};
      const undoProtectedWrites = watchProtectedWrites(draft);
      const startedAt = Date.now();
      return {
        bwrapArgs: IS_LINUX ? bubblewrapArguments(draft.view, descriptors, firstDescriptor) : [],
        descriptors,
        launcher: socketLauncher(draft, channels.own),
        env,
        get paths() {
          return pathLists(draft);
        },
        explain: (stderr) => explain(draft, cwd, removed, stderr),
        finish() {
          try {
            removeMountPoints();
            const refused = [...unstage(draft, stages), ...adoptGitConfig()];
            const { undone, checked } = undoProtectedWrites();
            noteOwnWork(draft, checked, startedAt);
            return [...refused, ...undone];
          } finally {
            release();
          }
        },
        // Nothing is noted as the conversation's own here, because a secret that appears between calls is the user's.
        recheck() {
          mkdirSync(draft.folder, { recursive: true });
          try {
            return undoProtectedWrites().undone;
          } finally {
            release();
          }
        },
      };
    } catch (error) {
      release();
      throw error;
    }
  }

  return { prepare };
}
