// Says how the sandbox treats a file, by its name. The lists are review's own, so that the two always agree.
import { pathClass } from "../../../../core/effects/engine/glob-list.ts";
import { isCredential, isPersistent, isSettingsFile } from "../../../../core/effects/engine/path-classes.ts";
import { PERSISTENT_FILES, SECRET_FILES, SETTINGS_FILES } from "../../../../core/effects/engine/path-lists.ts";
import { ofAllHosts } from "../../../../core/hosts/index.ts";

/** Review knows a browser's logins by their file names. The rest of a profile holds live sessions too. */
const PROFILES = [
  ...["google-chrome*", "chromium", "BraveSoftware", "microsoft-edge*", "vivaldi", "opera", "mozilla", "Slack"].map(
    (name) => `.config/${name}/`,
  ),
  ...[".mozilla/", ".thunderbird/", ".librewolf/", ".pki/", ".var/app/", "snap/firefox/", "snap/chromium/"],
  ...["Library/Cookies/", "Library/Safari/", "Application Support/Google/", "Application Support/Firefox/"],
  ...[".Xauthority", ".ICEauthority", ".viminfo"],
];

/** Settings that tools need, and that may also hold a login. A call sees them without it. */
const MIXED = [
  ...[".npmrc", "npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", "pip.conf", "uv.toml", ".condarc", ".gemrc"],
  ...[".cargo/config", ".cargo/config.toml", ".config/go/env", ".m2/settings.xml", ".gitconfig*", ".config/git/config"],
  ...[".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".profile", ".zshrc", ".zprofile", ".zshenv"],
  ...[".envrc", "config.fish", ".curlrc", ".wgetrc", ".mcp.json", "/etc/gitconfig", "/etc/environment"],
];

/**
 * Review asks before these are written. A checkout must be able to change them, and this machine runs none of them
 * without the user's consent. Git's hooks are protected where git's config points at them.
 */
const ORDINARY = [
  ...["*.md", ".*rules", ".clinerules/", ".goosehints", ".roomodes", ".kiro/steering/"],
  ...[".claude", ".cursor", ".windsurf", ".roo"].map((folder) => `${folder}/rules/`),
  ...["workflows", "instructions", "prompts", "agents"].map((name) => `.github/${name}/`),
  ...[".claude-plugin/", ".codex-plugin/", "*.pth", "sitecustomize.py", "usercustomize.py"],
  ...[".envrc", ".vscode/", ".husky/"],
];

const SKILLS = ofAllHosts("skillFolders");

const isProfile = pathClass(PROFILES);
const isOrdinary = pathClass(ORDINARY);
const isSkill = pathClass(SKILLS);

/** The first class that fits decides what a call can read. `protected` decides separately what it can change. */
const CLASSES = {
  settings: isSettingsFile,
  mixed: pathClass(MIXED),
  secret: (path: string) => isCredential(path) || isProfile(path),
  protected: (path: string) => isSkill(path) || (isPersistent(path) && !isOrdinary(path)),
};

export type FileClass = keyof typeof CLASSES;

/**
 * Whether a path is in a class. A folder is in it if whatever it holds would be, so a folder that is only named like a
 * secret file, such as `token` or the virtual environment `.env`, is not.
 */
export const isInClass = (name: FileClass, path: string, isFolder: boolean) =>
  CLASSES[name](path.replace(/[*?]/g, "_") + (isFolder ? "/_" : ""));

const lastNames = [SETTINGS_FILES, SECRET_FILES, PERSISTENT_FILES, PROFILES, MIXED, SKILLS]
  .flat()
  .map((glob) => glob.split("/").findLast((name) => /[^*]/.test(name)) ?? "")
  .map((name) => name.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*"));
const LAST_NAME = new RegExp(`^(?:${[...new Set(lastNames)].join("|")})$`, "is");

/** Whether a glob of any class ends in this name. It spares a walk the full test for nearly every file. */
export const mayBeClassed = (name: string) => LAST_NAME.test(name);
