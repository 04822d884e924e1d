// Explains the failures that the sandbox causes, and for which asking is not the whole remedy.

const HINTS: [printed: RegExp, hint: string][] = [
  [
    /destination path '\.' already exists and is not an empty directory/,
    "Skillguard's sandbox keeps a folder for the host's settings in the workspace, so the workspace is never empty. " +
      "Clone into a new folder, or run: git init && git remote add origin URL && git fetch origin && git checkout BRANCH",
  ],
  [
    /unable to unlink old '.*': Device or resource busy/,
    "Git could not replace a file that Skillguard's sandbox guards. If git went on without it, the file still has its old content, " +
      "and repeating the command changes nothing. Ask to write the file with: git restore FILE. That discards uncommitted changes to it.",
  ],
  [
    /failed to delete '.*': (Device or resource busy|Read-only file system)/,
    "Git could not delete the work tree's folder, because Skillguard's sandbox guards files in it. Git has forgotten the work tree " +
      "even so, and repeating the command fails. To finish, ask to write those files with: rm -rf FOLDER && git worktree prune",
  ],
];

/** What programs print when they look for a name server or a route. The sandbox has neither. */
const IGNORED_PROXY = /EAI_AGAIN|ENETUNREACH|temporary failure in name resolution|network is unreachable/i;
const USE_PROXY =
  "Skillguard's sandbox reaches the network only through the proxy in $HTTPS_PROXY, which this program did not use. " +
  "Tell it to, or use one that does, such as curl.";

/** Returns the advice that a call's error messages call for, if any. */
export function hintFor(printed: string, failed: boolean): string | undefined {
  return failed && IGNORED_PROXY.test(printed) ? USE_PROXY : HINTS.find(([error]) => error.test(printed))?.[1];
}
