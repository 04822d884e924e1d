// Where a package manager downloads from, and where it installs to.
import type { Details } from "../effect.ts";
import { isUrl } from "../engine/pattern.ts";
import { type Process, pathIn, touch } from "../engine/process.ts";
import { fromSource } from "../engine/servers.ts";
import type { Call } from "./spec.ts";

const SOURCE_IN_LIST = /^[^#\n]*?\b([a-z+]+:\/\/\S+)/gm;
const SYSTEM_MANAGERS = /^(apt|apt-get|dnf|yum|apk|brew) /;
const CHANGES_NOTHING = / (info|outdated|download|audit|view|show)$/;

/** For a command that installs for the whole user, the folder in the home that it fills. */
const HOME_INSTALLS: [command: RegExp, folder: string][] = [
  [/^(pipx (install|upgrade)|uv tool install) |^pip install .*--user /, ".local"],
  [/^cargo install (?!.*--(root|list)\b)/, ".cargo"],
  [/^go install /, "go/bin"],
  [/^gem (install|update) /, ".gem"],
];

/** Returns the address in a word such as `--registry=URL`, `name @ git+URL` or `github:user/repo`, if there is one. */
function sourceIn(word: string): string[] {
  const shorthand = /^(github|gitlab):/.exec(word)?.[1];
  if (shorthand) return [`https://${shorthand}.com`];
  const address = /[a-z+]+:\/\/\S+|^git@\S+/i.exec(word)?.[0].replace(/^git\+/, "");
  return address !== undefined && (isUrl(address) || address.startsWith("git@")) ? [address] : [];
}

/** Returns the details of downloading the packages that these words name. */
export function downloadOf(words: string[]): Details {
  const sources = words.flatMap(sourceIn);
  return sources.length > 0 ? fromSource(...sources) : { fromRegistry: true };
}

/** Returns the addresses in the lists of requirements that a confined call installs from. */
function listedSources({ values }: Call, process: Process): string[] {
  const { trace } = process;
  return (trace.paths.confined ? values("--requirement --requirements") : []).flatMap((file) =>
    [...(trace.peek(pathIn(process, file)) ?? "").matchAll(SOURCE_IN_LIST)].map(([, address = ""]) => address),
  );
}

/** Records the download of packages and, for a confined call, any install that is not the project's own. */
export function traceInstall(call: Call, target: string, process: Process): void {
  const { trace } = process;
  const { name, args, parent } = call;
  // To npm and its kin, `user/repo` is a repository on GitHub.
  const isOnGitHub =
    /^(p?npm|yarn) /.test(name) &&
    call.unlisted.length === 0 &&
    call.operands.some((word) => /^\w[\w-]*\/[\w-]+(#.*)?$/.test(word));
  const words = [...(isOnGitHub ? ["github:"] : []), ...(parent?.args ?? args), ...listedSources(call, process)];
  trace.add("fetch", target, { ...downloadOf(words), meaning: "install" });
  if (!trace.paths.confined || CHANGES_NOTHING.test(name) || args.includes("--dry-run")) return;

  const line = `${[name, ...args].join(" ")} `;
  const [, folder] = HOME_INSTALLS.find(([command]) => command.test(line)) ?? [];
  const isGlobal =
    /^p?npm /.test(name) && (parent?.args ?? args).some((arg) => /^(-g|--global|--location=global)$/.test(arg));
  if (folder) touch(process, "write", `${trace.paths.home}/${folder}`, { keepsContent: true });
  else if (isGlobal || SYSTEM_MANAGERS.test(name))
    trace.add("write", `the machine's installed software (${line.trim()})`, { zone: "outside", needsMachine: true });
}
