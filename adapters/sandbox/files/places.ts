// The places on a machine that the sandbox knows by name: the system, toolchains, and Skillguard's own code.
import { dirname, join } from "node:path";
import { isWithin } from "../../../core/effects/engine/pattern.ts";
import { ancestorsOf } from "../../hosts/shared/files.ts";
import { codeFolder } from "../../hosts/shared/own-code.ts";

export const isUnder = (folders: readonly string[], path: string) => folders.some((folder) => isWithin(folder, path));

/** Every call can read these. The rest of the root holds people's files, and is shown only where a call needs it. */
export const SYSTEM_FOLDERS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/var", "/sys"],
  ...["/snap", "/nix", "/gnu", "/run/current-system", "/run/opengl-driver", "/home/linuxbrew"],
];

/** The sandbox has its own of each of these. */
export const KERNEL_FOLDERS = ["/dev", "/proc"];
export const TEMPORARY_FOLDERS = ["/tmp", "/var/tmp"];

/** Where a call finds the files that the sandbox adds. */
export const INSIDE = "/run/skillguard";

/** Installed software in a home. It is too large to search, and keeps its logins at its top. */
export const TOOLCHAINS = [
  ...[".nvm", ".fnm", ".volta", ".nodenv", ".npm-global", ".yarn", ".bun", ".deno", ".asdf", ".proto", ".nix-profile"],
  ...[".pyenv", ".rye", ".pixi", ".virtualenvs", ".conda", "miniconda3", "anaconda3", "miniforge3", "micromamba"],
  ...[".rustup", ".cargo", "go/bin", "go/pkg", ".goenv", ".gvm", ".rbenv", ".rvm", ".gem", ".opam", ".ghcup"],
  ...[".sdkman", ".jdks", ".dotnet", ".juliaup", ".elan", ".linuxbrew", ".local/bin", ".local/lib", ".local/pipx"],
  ...["fnm", "mise", "pnpm", "uv", "pipx", "pypoetry", "virtualenvs", "gem"].map((name) => `.local/share/${name}`),
];

const TOOLCHAIN = new RegExp(`/(${TOOLCHAINS.join("|").replaceAll(".", "\\.")}|sdk/go[\\d.]+)$`);

/** Whether a folder is one of those, in any home. */
export const isToolchain = (folder: string) => TOOLCHAIN.test(folder);

/** Programs that their installers keep among the user's caches. */
export const INSTALLED_IN_CACHE = ["ms-playwright", "puppeteer", "Cypress"];

/** The folders in which ordinary programs, and the shell itself, look for what to run. */
export const RUN_FROM_HOME = [
  ...["bin", ".ssh", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pip", ".curlrc", ".wgetrc", ".inputrc", ".gdbinit"],
  ...[".vimrc", ".vim", ".emacs", ".emacs.d", ".tmux.conf", ".bashrc.d", ".bash_completion", ".cshrc", ".kshrc"],
  ...[".xprofile", ".xinitrc", ".xsession", ".xsessionrc", ".pam_environment", ".forward", ".node_modules"],
  ...["environment.d", "nvim", "pip", "go", "uv"].map((name) => `.config/${name}`),
];

const PACKAGE_FOLDER = codeFolder().replace(/\/dist$/, "");
const SOURCE = codeFolder() === PACKAGE_FOLDER ? ["core", "client", "adapters", "services"] : [];

/**
 * What Skillguard runs unconfined, and what `skillguard send` needs inside. The rest of a checkout, such as its tests,
 * its docs and any source that has been built, is ordinary.
 */
export const OWN_CODE = [
  ...[...SOURCE, "dist", "package.json", "node_modules"].map((name) => join(PACKAGE_FOLDER, name)),
  ...ancestorsOf(PACKAGE_FOLDER).filter((folder) => folder.endsWith("/node_modules")),
  process.execPath,
  join(dirname(process.execPath), "../lib/node_modules"),
];
