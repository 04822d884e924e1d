// `skillguard discover`: prints what the config lacks or, with --write, adds it and offers Skills for it.
import { formatCount, formatList, show } from "../../../core/base/text.ts";
import { asBlock } from "../../../core/input/yaml-text.ts";
import { loadSkill } from "../../gateway/skills/registry.ts";
import { readConfig } from "../../home/config.ts";
import { type Home, homeAt } from "../../home/layout.ts";
import { type HomeChanger, openToChange } from "../../tools/discover/change-home.ts";
import { additionsFor, type Discovery, discoverIn, type Found } from "../../tools/discover/index.ts";
import { type Offer, offersFor, termsOfOffer } from "../../tools/discover/offers.ts";
import type { ServerOptions } from "../../tools/discover/servers.ts";
import { installedSkills } from "../../tools/installed-skills.ts";
import type { Globals } from "../command.ts";
import { invocation } from "../hints.ts";
import { type Answer, columns, say } from "../output.ts";
import { askYesOrNo, canAsk } from "../question.ts";

export interface DiscoverOptions extends ServerOptions, Globals {
  write?: boolean;
  yes?: boolean;
}

const NOTHING_NEW = "Nothing new was found.";
const HEADING = [
  "Merge what you want into skillguard.yaml, or repeat this command with --write.",
  "A device does nothing until a Skill covers it.",
];

export async function discover(options: DiscoverOptions): Promise<Answer> {
  if (options.write) {
    const changer = await openToChange(options);
    return discoverAndWrite(changer, options).finally(changer.close);
  }
  const discovery = await discoverIn(homeAt(options.home), options);
  // Everything but the sections is a comment, so that the whole output is YAML.
  const comment = (line: string) => `# ${line}`;
  const lines = [
    ...(discovery.fresh.length > 0 ? HEADING : [NOTHING_NEW]).map(comment),
    ...asBlock(additionsFor(discovery.fresh)),
    ...describeTheRest(discovery).map(comment),
  ];
  return { json: jsonOf(discovery), lines };
}

async function discoverAndWrite(changer: HomeChanger, options: DiscoverOptions): Promise<Answer> {
  const home = homeAt(options.home);
  // Each step is told as it ends, so that a question or a failure in a later step comes after it.
  const tell = (lines: string[]) => options.json || lines.forEach(say);

  const discovery = await discoverIn(home, options, skillsOf(home));
  const { fresh, known } = discovery;
  if (fresh.length > 0) await changer.addToConfig(additionsFor(fresh));
  tell([...describeAdded(fresh, home), ...describeTheRest(discovery)]);

  const offers = offersFor([...known, ...fresh], readConfig(home), skillsOf(home));
  const accepted: Offer[] = [];
  for (const offer of offers) {
    tell(["", ...describeOffer(offer)]);
    const question = `${offer.isInstalled ? "Put them under" : "Install"} ${offer.skill.name}?`;
    if (!options.yes && !(canAsk(options) && (await askYesOrNo(question)))) continue;
    if (Object.keys(offer.additions).length > 0) await changer.addToConfig(offer.additions);
    if (!offer.isInstalled) await changer.install(offer.skill);
    accepted.push(offer);
  }

  const skills = offers.map((offer) => ({
    name: offer.skill.name,
    devices: offer.devices,
    installed: accepted.includes(offer),
  }));
  const hasChanged = fresh.length > 0 || accepted.length > 0;
  const start = hasChanged && !changer.isRunning ? [`Start the home with: ${invocation(home)} up`] : [];
  const closing = [...describeAnswers(offers, accepted), ...start];
  return { json: { ...jsonOf(discovery), skills }, lines: closing.length > 0 ? ["", ...closing] : [] };
}

function skillsOf(home: Home) {
  const config = readConfig(home);
  return installedSkills(home).map((skill) => loadSkill(skill, config));
}

function jsonOf({ fresh, known, skipped }: Discovery): object {
  return {
    facts: {},
    adapters: {},
    ...additionsFor(fresh),
    known: known.map(({ id, name }) => ({ id, name })),
    skipped,
  };
}

function describeAdded(fresh: Found[], home: Home): string[] {
  if (fresh.length === 0) return [NOTHING_NEW];
  const sensors = fresh.filter(({ part }) => part.fact).length;
  const counts = `${formatCount(fresh.length - sensors, "device")} and ${formatCount(sensors, "sensor")}`;
  const rows = fresh.map(({ id, name, part }) => [id, part.fact ? "sensor" : String(part.settings.kind), name]);
  const remote = new Set(fresh.flatMap(({ server }) => (server.connection.remote ? server.adapter : [])));
  return [
    `Added ${counts} to ${home.config}:`,
    ...columns(rows, "  "),
    ...[...remote].map((id) => `The adapter ${id} is remote. Copy its new section to its machine, and restart it.`),
  ];
}

/** Accounts for everything that is not new. Things that are skipped for one reason share a line. */
function describeTheRest({ fresh, known, skipped }: Discovery): string[] {
  const used = new Set([...fresh, ...known].map(({ name }) => name));
  const namesByReason = new Map<string, string[]>();
  for (const { name, reason } of skipped) {
    const what = `${used.has(name) ? "a part of " : ""}${show(name)}`;
    namesByReason.set(reason, [...(namesByReason.get(reason) ?? []), what]);
  }
  const knownIds = [...new Set(known.map(({ id }) => id))];
  return [
    ...(known.length > 0 ? [`Already in the config: ${knownIds.join(", ")}.`] : []),
    ...[...namesByReason].map(([reason, names]) => `Skipped ${names.join(", ")}: ${reason}.`),
  ];
}

function describeOffer(offer: Offer): string[] {
  const { skill, devices, isInstalled } = offer;
  const members = formatList(devices, "and");
  const heading = isInstalled
    ? `The installed Skill ${skill.name} would also cover ${members}, as new members of the group ${skill.name}:`
    : `The Skill ${skill.name} would cover ${members}, as the group ${skill.name}:`;
  return [heading, ...termsOfOffer(offer).map((terms) => `  ${terms}`)];
}

function describeAnswers(offers: Offer[], accepted: Offer[]): string[] {
  const count = (some: Offer[]) => formatCount(some.flatMap(({ devices }) => devices).length, "device");
  const names = (some: Offer[]) =>
    formatList(
      some.map(({ skill }) => skill.name),
      "and",
    );
  const declined = offers.filter((offer) => !accepted.includes(offer));
  return [
    ...(accepted.length > 0
      ? [`Put ${count(accepted)} under ${names(accepted)}. An agent needs a lease to move one.`]
      : []),
    ...(declined.length > 0
      ? [
          `Not accepted: ${names(declined)}. Every command to ${count(declined)} is blocked. To accept, repeat with --yes.`,
        ]
      : []),
  ];
}
