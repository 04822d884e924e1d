// Finds the repository that a git command talks to, from its operands and the repository's config.
import { hostOf } from "../../../base/servers.ts";
import { type Details, HARMLESS_IF_CONFINED } from "../../effect.ts";
import { absolute, isExact, isUrl, parentOf } from "../../engine/pattern.ts";
import { type Process, pathIn, touch } from "../../engine/process.ts";
import { type Call, commandLine } from "../spec.ts";

/** A setting's whole name, such as `remote.origin.url`, and its value. */
type Setting = [name: string, value: string];

const isSsh = (url: string) => /^(git\+)?ssh:\/\//.test(url) || (!isUrl(url) && /^[^/]+:(?!\/\/)/.test(url));

/** Returns the folder that holds the repository's HEAD, and the path of its config. A worktree shares the config. */
function locate(process: Process): { folder: string; config: string } {
  const { trace } = process;
  const cwd = pathIn(process, ".");
  const config = trace.findNearest(cwd, ".git/config");
  const link = trace.findNearest(cwd, ".git");
  const linked = link && /^gitdir: (.*)/.exec(trace.peek(link) ?? "")?.[1];
  if (!link || !linked || (config && config.length > `${link}/config`.length))
    return { folder: parentOf(config ?? `${cwd}/.git/config`), config: config ?? `${cwd}/.git/config` };
  const folder = absolute(parentOf(link), linked.trim());
  return { folder, config: `${folder.replace(/\/worktrees\/[^/]+$/, "")}/config` };
}

export const configFileOf = (process: Process) => locate(process).config;

function settingsIn(text: string): Setting[] {
  let section = "";
  return text.split("\n").flatMap((line): Setting[] => {
    const [, name, subsection] = /^\s*\[([\w.-]+)(?:\s+"(.*)")?\]/.exec(line) ?? [];
    if (name) section = `${name.toLowerCase()}${subsection === undefined ? "" : `.${subsection}`}`;
    const [, key, value = ""] = /^\s*(\w+)\s*=\s*"?([^"#;\s]*)/.exec(line) ?? [];
    return key ? [[`${section}.${key.toLowerCase()}`, value]] : [];
  });
}

/** Applies the longest `insteadOf` rule that fits a URL. */
function rewritten(url: string, settings: Setting[], pushes: boolean): string {
  const rule = pushes ? /^url\.(.*)\.(?:push)?insteadof$/ : /^url\.(.*)\.insteadof$/;
  const [[name, prefix] = []] = settings
    .filter(([key, value]) => rule.test(key) && url.startsWith(value))
    .sort((a, b) => b[1].length - a[1].length);
  return name && prefix ? name.replace(rule, "$1") + url.slice(prefix.length) : url;
}

/** Returns the URLs or paths of the repositories that the command reaches. It is empty if they cannot be told. */
function remotesOf({ name, has, operands: [given] }: Call, process: Process): string[] {
  const { trace } = process;
  const pushes = name === "git push";
  const { folder, config } = locate(process);
  const settings = [`${trace.paths.home}/.gitconfig`, config].flatMap((file) => settingsIn(trace.peek(file) ?? ""));
  const valuesOf = (key: string) => settings.flatMap(([setting, value]) => (setting === key ? value : []));

  const branch = /refs\/heads\/(.*)/.exec(trace.peek(`${folder}/HEAD`) ?? "")?.[1];
  const defaults = [
    ...(pushes ? [`branch.${branch}.pushremote`, "remote.pushdefault"] : []),
    `branch.${branch}.remote`,
  ];
  const remote = given ?? defaults.flatMap(valuesOf)[0] ?? "origin";
  const all = settings.flatMap(([key, value]) => (/^remote\..*\.url$/.test(key) ? value : []));
  const pushUrls = pushes ? valuesOf(`remote.${remote}.pushurl`) : [];
  const urls = !pushes && has("--all") ? all : pushUrls.length > 0 ? pushUrls : valuesOf(`remote.${remote}.url`);
  const spelledOut = /[:/]|^\./.test(remote) && isExact(remote) ? [remote] : [];
  return (urls.length > 0 ? urls : spelledOut).map((url) => rewritten(url, settings, pushes));
}

function detailsOf(url: string): Details {
  const host = hostOf(url);
  const hosts = host && [isSsh(url) && !host.includes(":") ? `${host}:22` : host];
  // A web URL may carry a token, which must not reach a question or the audit trail.
  return { gitRemote: url.replace(/^(https?:\/\/)[^/]*@/, "$1"), ...(hosts && { hosts }) };
}

/** Records a push, fetch, pull or clone. For a confined call, a remote on this machine is a folder like any other. */
export function traceTransfer(call: Call, process: Process): void {
  const { trace } = process;
  const kind = call.name === "git push" ? "remote_write" : "fetch";
  const remotes = trace.paths.confined || trace.paths.asks ? remotesOf(call, process) : [];
  const needs = call.has("--set-upstream") && remotes.length > 0 ? { needs: { write: [configFileOf(process)] } } : {};
  if (remotes.length === 0) trace.add(kind, commandLine(call));
  for (const url of remotes) {
    if (isUrl(url) || isSsh(url)) trace.add(kind, commandLine(call), { ...detailsOf(url), ...needs });
    else if (!trace.paths.confined) trace.add(kind, commandLine(call));
    else touch(process, kind === "fetch" ? "read" : "write", url, { keepsContent: true, namesOnly: true });
  }
}

/** Records a change to the repository's config, which later git commands obey. */
export function traceConfigChange(call: Call, process: Process): void {
  const { trace } = process;
  const config = trace.paths.confined ? configFileOf(process) : undefined;
  // Nobody else will use a repository in a temporary folder.
  const isScratch =
    config !== undefined && isExact(config) && !trace.isInWorkspace(config) && !trace.isWorthKeeping(config);
  trace.add(
    "persistence",
    commandLine(call),
    isScratch ? HARMLESS_IF_CONFINED : config ? { needs: { write: [config] } } : {},
  );
  const [remote, url] = call.operands;
  // A push later in the same call goes to the new URL.
  if (config && url && /^git remote (add|set-url)$/.test(call.name))
    trace.disk.write(config, `${trace.peek(config) ?? ""}\n[remote "${remote}"]\nurl = ${url}\n`, false);
}
