// The git settings that run nothing. Each pattern is for a line `key=value`, and both JavaScript and `grep -E` read it.

/** An address that names no helper program, as `ext::` does, and that cannot be taken for an option. */
const ADDRESS = "([a-zA-Z0-9./~_][^:]*:?|[a-zA-Z0-9][^:]*:[^:].*)";

/** What a call may set in a repository that was there before it. */
export const EDITABLE = [
  "(user|author|committer)\\.(name|email)=.*",
  `(remote|submodule)\\.[^=]+\\.(url|pushurl)=${ADDRESS}`,
  "remote\\.[^=]+\\.(fetch|tagopt|prune|promisor|partialclonefilter|gh-resolved)=.*",
  "submodule\\.([^=]+\\.)?(active|branch)=.*",
  "branch\\.[^=]+\\.(remote|pushremote)=[a-zA-Z0-9_.][a-zA-Z0-9_.-]*",
  "branch\\.[^=]+\\.(merge|rebase|description|vscode-merge-base)=.*",
  "core\\.(filemode|autocrlf|eol|safecrlf|ignorecase|quotepath|symlinks|precomposeunicode|logallrefupdates)=.*",
  "core\\.(sparsecheckout|sparsecheckoutcone|longpaths|whitespace|abbrev|untrackedcache)=.*",
  "(pull\\.(rebase|ff)|push\\.(default|autosetupremote)|fetch\\.prune|init\\.defaultbranch|gc\\.auto)=.*",
  "(merge\\.(ff|conflictstyle)|rebase\\.auto(stash|squash)|rerere\\.enabled|diff\\.(renames|algorithm))=.*",
  "((commit|tag)\\.gpgsign|index\\.sparse|lfs\\.repositoryformatversion|(color|advice|status)\\.[^=]+)=.*",
].join("|");

/** What git writes when it makes a repository. */
const STRUCTURE =
  "(core\\.(repositoryformatversion|bare|worktree|sharedrepository)|extensions\\.[a-z]+|receive\\.denynonfastforwards|remote\\.[^=]+\\.mirror)=.*";

const matcher = (pattern: string) => {
  const whole = new RegExp(`^(${pattern})$`, "s");
  // A subsection may hold `=`, and could then pass for a safe key with a long value.
  return ([key, value]: [string, string]) => !key.includes("=") && whole.test(`${key}=${value}`);
};

export const isEditable = matcher(EDITABLE);
export const isHarmless = matcher(`${EDITABLE}|${STRUCTURE}`);
