// The `git` that a call finds first on its PATH. It is a convenience, and no defence: a call that goes around it only
// finds that the config cannot be written.

import { singleQuoted } from "../../../../core/base/single-quoted.ts";
import { ofAllHosts } from "../../../../core/hosts/index.ts";
import { INSIDE } from "../places.ts";
import { EDITABLE } from "./safe-settings.ts";

export const WRAPPER_FOLDER = `${INSIDE}/bin`;
/** Each repository's config is a read-only mount of a copy. The same copies can be written here. */
export const COPIES_FOLDER = `${INSIDE}/git/configs`;

/** The tracked files that a checkout or a merge may have been kept from making. */
const PROTECTED = [
  ...[...ofAllHosts("configFolders"), ".agents/skills"].map((folder) => `':(top,glob)**/${folder}/**'`),
  "':(top,glob)**/.mcp.json' ':(top,glob)skills/*/SKILL.md'",
  ...["rules", "plans", "steering"].map((folder) => `':(top,glob,exclude)**/.*/${folder}/**'`),
].join(" ");

/**
 * While git stages changes, this script has it skip the protected files that are missing, so that no commit deletes them.
 *
 * `git clean -x` would fail on the `emptyFolders` that the sandbox keeps in the workspace, so this script has it leave them.
 *
 * Git changes its config by renaming a new file over it, which a mount forbids. For the commands that do so, this script
 * points git at a folder of links to the repository with a config of its own, and then writes the result into the copy.
 */
export const wrapperScript = (emptyFolders: string[]) => `#!/bin/sh
git=$(PATH=$(printf %s "$PATH" | sed 's|${WRAPPER_FOLDER}:||g'); command -v git) || { echo "git: command not found" >&2; exit 127; }

command= folder=. skip= words=
for word do
  if [ "$skip" = -C ]; then case $word in /*) folder=$word ;; *) folder=$folder/$word ;; esac; skip=
  elif [ -n "$skip" ]; then skip=
  elif [ -n "$command" ]; then case $word in -b | --initial-branch) skip=$word ;; --bare) words=yes ;; -* | .) ;; *) words=yes ;; esac
  else case $word in
    -C | -c) skip=$word ;;
    --git-dir* | --work-tree* | --bare) exec "$git" "$@" ;;
    -*) ;;
    *) command=$word ;;
  esac fi
done
case $command in
  add | commit)
    missing() { "$git" -C "$folder" ls-files -z --deleted -- ${PROTECTED} 2>/dev/null; }
    [ -n "$(missing | tr '\\0' ' ')" ] && list=$(mktemp /dev/shm/git.XXXXXX) && missing >"$list" || exec "$git" "$@"
    trap '"$git" -C "$folder" update-index --no-skip-worktree -z --stdin <"$list"; rm "$list"' EXIT
    trap 'exit 130' INT TERM HUP
    "$git" -C "$folder" update-index --skip-worktree -z --stdin <"$list"
    echo "Skillguard: these protected files are missing, and git keeps them as they were: $(tr '\\0' ' ' <"$list")" >&2
    echo "The user can get them with git restore. To record that one is deleted, use git rm." >&2
    "$git" "$@"
    exit ;;
  clean)
    for word do
      shift; set -- "$@" "$word"
      [ "$skip$word" = clean ] && [ -n "$command" ] && command= && set -- "$@" ${emptyFolders.map((name) => `-e ${singleQuoted(`/${name}`)}`).join(" ")}
      case $word in -C) skip=$word ;; *) skip= ;; esac
    done
    exec "$git" "$@" ;;
  config | remote | branch | checkout | switch | push | submodule) ;;
  # A new work tree would record the folder of links as its repository, so its branch goes without an upstream.
  worktree) exec "$git" -c branch.autoSetupMerge=false "$@" ;;
  init) [ -d "$folder/.git" ] && [ -z "$words" ] || exec "$git" "$@" ;;
  *) exec "$git" "$@" ;;
esac

common=$("$git" -C "$folder" rev-parse --path-format=absolute --git-common-dir 2>/dev/null) || exec "$git" "$@"
for copy in ${COPIES_FOLDER}/* ""; do [ "$copy" -ef "$common/config" ] && break; done
[ -n "$copy" ] && shadow=$(mktemp -d /dev/shm/git.XXXXXX) || exec "$git" "$@"
trap 'rm -rf "$shadow"' EXIT
ln -s "$common"/* "$shadow" && rm "$shadow/config" && cat "$copy" >"$shadow/config"
for name in logs modules worktrees packed-refs shallow; do [ -e "$common/$name" ] || ln -s "$common/$name" "$shadow"; done
ln "$shadow/config" "$shadow/before"

GIT_COMMON_DIR=$shadow "$git" "$@"
status=$?
# Renaming the current branch replaces HEAD in that folder.
[ -L "$shadow/HEAD" ] || cat "$shadow/HEAD" >"$common/HEAD"
[ "$shadow/config" -ef "$shadow/before" ] && exit $status

for name in before config; do "$git" config --file "$shadow/$name" --list | sort -u >"$shadow/$name.list"; done
# Installers of hooks give up quietly if this setting fails, and otherwise fail on the read-only hooks.
if sort "$shadow"/*.list | uniq -u | grep -Eqvx '${EDITABLE}' || [ "$2" = core.hooksPath ]; then
  echo "error: could not write config file $common/config: Read-only file system" >&2
  exit 4
fi
cat "$shadow/config" >"$copy"
exit $status
`;
