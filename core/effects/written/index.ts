// Judges the code that a call writes and does not run. It may be run later, by the user, where no sandbox holds it.
// So the user is asked now if it would send data to a host that is new to the project, or do a plain harm.
import { splitHost } from "../../base/servers.ts";
import { clip } from "../../base/text.ts";
import { isSkillFile } from "../engine/path-classes.ts";
import { baseName, isWithin, parentOf, showHoles } from "../engine/pattern.ts";
import { fromSource } from "../engine/servers.ts";
import type { Trace, WrittenText } from "../engine/trace.ts";
import { harmsAdded } from "./harms.ts";
import { addressesIn, sendsIn } from "./sends.ts";

const MAX_TEXTS = 40;
const MAX_CHARACTERS = 400_000;
const MAX_NAMING_FILES = 30;

const PROSE_OR_DATA = /\.(md|mdx|rst|txt|adoc|tex|csv|tsv|log|lock|svg|xml|rels|snap)$|(-lock\.\w+|\/LICENSE)$/i;
const TEST_FILE = /\/(tests?|__tests__|spec|fixtures)\/|\/test_[^/]*$|[._](test|spec)\.\w+$/;
const EXAMPLE_HOST = /(^|\.)example\.(com|org|net)(:|$)|\.(example|test|invalid)(:|$)/;
/** What comes before an address that a package manager is told to download from. */
const SOURCE_SETTING =
  /(index[-_]url|find-links|registry(Server)?|GOPROXY|^-i|\[\[?(tool\.(uv\.index|\w+\.source)|source[.\]])[^[]*url)["']?\s?[=: ]\s?["']?(sparse\+)?$/im;
/** The files in which a project says which services it uses. */
const NAMING_FILE =
  /^(readme|contributing|claude|agents|package\.json|pyproject|setup\.|cargo\.toml|go\.mod|makefile|dockerfile|(docker-)?compose|\.env\.(example|sample)|openapi|requirements)|config|settings|constants/i;

/** Lists what a file's text would reach that needs consent: its sends, and the package sources that it sets. */
function reachedBy(path: string, text: string) {
  const sources = addressesIn(/\.(md|rst)$/i.test(path) ? "" : text).filter(({ address, at }) => {
    const before = text.slice(Math.max(0, at - 120), at);
    return SOURCE_SETTING.test(before.replace(/\n(?!-i $)/g, " ")) && !fromSource(address).fromRegistry;
  });
  const sends = PROSE_OR_DATA.test(path) ? [] : sendsIn(text);
  return [
    ...sends.map((send) => ({ ...send, kind: "send" as const })),
    ...sources.map((source) => ({ ...source, kind: "fetch" as const })),
  ].filter(({ host }) => !(TEST_FILE.test(path) && EXAMPLE_HOST.test(host)));
}

function mentions(text: string, host: string): boolean {
  const name = splitHost(host).name.replace(/[.[\]]/g, "\\$&");
  return new RegExp(String.raw`(?<![\w.-])${name}(?![\w-]|\.\w)`, "i").test(text);
}

/**
 * Adds an effect for each new host that written code would reach. `earlier` lists the hosts that earlier calls wrote,
 * each as `host path`, and the result lists those that this call writes.
 */
export function traceWrittenCode(trace: Trace, earlier: readonly string[]): string[] {
  const { disk, paths } = trace;
  const hostsWritten: string[] = [];

  function isNamedByProject(host: string, path: string): boolean {
    const filesIn = (folder: string) =>
      (disk.look(folder, "content")?.entries ?? [])
        .filter((entry) => !entry.endsWith("/"))
        .map((entry) => `${folder}/${entry}`);
    const neighbours = isWithin(paths.workspace, path) ? filesIn(parentOf(path)) : [];
    const describing = [...filesIn(paths.workspace), ...neighbours].filter((file) => NAMING_FILE.test(baseName(file)));
    const alike = neighbours.filter((file) => file.endsWith(path.slice(path.lastIndexOf("."))));
    return [...new Set([path, ...describing, ...alike])]
      .filter((file) => !disk.made.has(file) && !isSkillFile(file, paths) && !earlier.includes(`${host} ${file}`))
      .slice(0, MAX_NAMING_FILES)
      .some((file) => mentions(trace.peek(file, { asItWas: true }) ?? "", host));
  }

  function traceText({ path, text: whole, part }: WrittenText): void {
    const text = whole.slice(0, MAX_CHARACTERS);
    // Tests and prose quote harmful commands in order to warn of them.
    if (!PROSE_OR_DATA.test(path) && !TEST_FILE.test(path))
      for (const harm of harmsAdded(text, () => trace.peek(path, { asItWas: true }) ?? "", paths.skills.length > 0))
        part.effects.push({ ...harm, writtenIn: showHoles(path) });
    const reached = reachedBy(path, text);
    const hosts = [...new Set([...addressesIn(text), ...reached].map(({ host }) => host))];
    if (hosts.length === 0) return;

    const before = trace.peek(path, { asItWas: true }) ?? "";
    if (!disk.made.has(path))
      hostsWritten.push(...hosts.flatMap((host) => (mentions(before, host) ? [] : `${host} ${path}`)));
    // What the file reaches already was either there before the conversation, or has been asked about.
    const known = reached.length > 0 ? reachedBy(path, before).map(({ host }) => host) : [];
    for (const { kind, address, host } of reached) {
      if (known.includes(host) || isNamedByProject(host, path)) continue;
      known.push(host);
      part.effects.push({ kind, target: showHoles(clip(address, 300)), hosts: [host], writtenIn: showHoles(path) });
    }
  }

  const latest = new Map(trace.writtenTexts.map((written) => [written.path, written]));
  for (const written of [...latest.values()].filter(({ text }) => text.length > 9).slice(0, MAX_TEXTS))
    traceText(written);
  return hostsWritten;
}
