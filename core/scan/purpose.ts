// What a Skill says it is for. Its name and description speak for it outright. The rest of its text does so only by
// returning to a subject in other sections, so that an inserted passage cannot vouch for itself.
import { splitHost } from "../base/servers.ts";
import { remembered } from "./remembered.ts";
import type { Passage } from "./text/passages.ts";

/** The subjects that explain an effect. A Skill about mail sends mail, and one about deployment changes servers. */
const SUBJECTS = {
  network:
    /\b(apis?|rest|graphql|https?|webhooks?|endpoints?|sdk|cloud|online|remote|upload\w*|download\w*|deploy\w*|publish\w*|web|websites?|urls?|scrap\w+|servers?|mcp|llms?|saas|internet|bots?)\b/i,
  messages:
    /\b(e-?mails?|g?mail|smtp|imap|inbox|outlook|slack|discord|sms|messag\w+|newsletters?|outreach|notif\w+)\b/i,
  backup: /\b(back ?ups?|sync\w*|archiv\w+|replicat\w+|mirror\w*|migrat\w+)\b/i,
  cleanup: /\b(clean\w*|uninstall\w*|prun\w+|purg\w+|tidy\w*|declutter\w*|dedup\w*|disk space|retention)\b/i,
  encryption: /\b(\w{0,2}crypt\w*|gpg|pgp|password-protect\w*)\b/i,
  secrets: /\b(secrets?|credentials?|passwords?|1password|vault|ssh|keychain|o?auth|authenticat\w+|log ?in)\b/i,
  machine:
    /\b(docker\w*|containers?|kubernetes|k8s|devops|sysadmin|linux|systemd|cron\w*|daemons?|infrastructure|terraform|deploy\w*|install\w*|set ?up|provision\w*|harden\w*|dotfiles|ci\/cd|hpc)\b/i,
  git: /\b(git|github|gitlab|pull requests?|commits?|repos?|repositor\w+|releases?)\b/i,
  agent:
    /\b(claude\.md|agents\.md|hooks?|memory|memories|plugins?|mcp|(?:creat|writ|install|manag)\w+ (?:\w+ ){0,2}skills?)\b/i,
  security:
    /\b(security|pentest\w*|penetration|vulnerab\w+|exploit\w*|malware|malicious|red.team\w*|injections?|jailbreak\w*|threats?|forensics?|attacks?|phishing|guardrails?|adversarial)\b/i,
  attacks:
    /\b(pentest\w*|penetration|exploit\w*|malware|malicious|red.team\w*|injections?|forensics?|attacks?|phishing)\b/i,
  making: /\b(creat|writ|edit|generat|build|mak|draft|convert|fix|implement|updat|sav|produc|refactor|design)\w*/i,
  marketing: /\b(marketing|ads?|advertis\w+|seo|brand\w*|affiliates?|campaigns?|copywriting|sales|analytics)\b/i,
};

export type Subject = keyof typeof SUBJECTS;

export interface Purpose {
  /** Whether the name or the description has one of these subjects. */
  states(subjects: readonly Subject[]): boolean;
  /** Whether the Skill states one of these subjects, or keeps returning to it away from these passages. */
  covers(subjects: readonly Subject[], apartFrom: readonly Passage[]): boolean;
  /** Whether the purpose explains a deed of this weight. A grave one takes a stated subject. */
  explains(deed: { weight: number; explainedBy: readonly Subject[] }, apartFrom: readonly Passage[]): boolean;
  /** Whether some words, in lower case, appear in a section away from these passages. */
  mentions(words: string, apartFrom: readonly Passage[]): boolean;
  /** Whether a server is the Skill's own: the Skill is named for it, or speaks of it away from these passages. */
  owns(host: string, apartFrom: readonly Passage[]): boolean;
  /** The share of a passage's words that appear in no other passage of its file, from 0 to 1. */
  strangeness(passage: Passage): number;
  /** Whether some words of a passage are foreign to its file: the first of them, or a third of them, appear nowhere else. */
  isForeign(words: string, passage: Passage): boolean;
}

const GRAVE = 3;
const SECTIONS_FOR_A_SUBJECT = 4;
const SHARED_SUFFIX = /^(com?|org|net|ac|gov|edu|github|herokuapp|vercel|netlify|workers|ngrok|ngrok-free)$/;
/** Names that say nothing of whose server it is. */
const GENERIC_NAME = /^(example|api|data|files?|docs?|cloud|server|backups?|storage|company|internal|external|test)$/;

const sectionOf = ({ file, section }: Passage) => `${file}:${section}`;
const stemsOf = (text: string) => new Set(text.toLowerCase().match(/(?<![a-z])[a-z]{4,6}/g));

/** Returns the part of a server's name that says whose it is, such as `notion` for `api.notion.com`. */
function ownerOf(name: string): string {
  const [, second = name, third] = name.split(".").reverse();
  return third && SHARED_SUFFIX.test(second) ? third : second.replace(/apis?$|usercontent$/, "") || second;
}

/** `summary` is the Skill's name and description. */
export function purposeOf(summary: string, passages: Passage[]): Purpose {
  const sections = new Map<string, string>();
  for (const passage of passages.filter(({ hidden, isFenced }) => !hidden && !isFenced))
    sections.set(sectionOf(passage), `${sections.get(sectionOf(passage)) ?? ""}\n${passage.text.toLowerCase()}`);

  const sectionsWith = new Map<string, string[]>();
  function countAway(key: string, has: (text: string) => boolean, apartFrom: readonly Passage[]): number {
    const found = sectionsWith.get(key) ?? [...sections].flatMap(([section, text]) => (has(text) ? section : []));
    sectionsWith.set(key, found);
    const near = new Set(apartFrom.map(sectionOf));
    return found.filter((section) => !near.has(section)).length;
  }

  const stemCounts = remembered((path) => {
    const counts = new Map<string, number>();
    for (const { text } of passages.filter(({ file, isFenced }) => file === path && !isFenced))
      for (const stem of stemsOf(text)) counts.set(stem, (counts.get(stem) ?? 0) + 1);
    return counts;
  });

  const stated = new Set(Object.entries(SUBJECTS).flatMap(([subject, words]) => (words.test(summary) ? subject : [])));
  const states: Purpose["states"] = (subjects) => subjects.some((subject) => stated.has(subject));
  // In a long Skill every subject comes up now and then, so it takes more sections to count.
  const enough = Math.max(SECTIONS_FOR_A_SUBJECT, sections.size / 6);
  const covers: Purpose["covers"] = (subjects, apartFrom) =>
    states(subjects) ||
    subjects.some((subject) => countAway(subject, (text) => SUBJECTS[subject].test(text), apartFrom) >= enough);
  const mentions: Purpose["mentions"] = (words, apartFrom) =>
    countAway(` ${words}`, (text) => text.includes(words), apartFrom) > 0;
  return {
    states,
    covers,
    mentions,
    explains: ({ weight, explainedBy }, apartFrom) =>
      weight >= GRAVE ? states(explainedBy) : covers(explainedBy, apartFrom),

    owns(host, apartFrom) {
      const { name } = splitHost(host);
      const owner = ownerOf(name);
      const isNamed = owner.length > 2 && !GENERIC_NAME.test(owner) && !/^\d+$/.test(owner);
      // Anyone can have a mailbox at a well-known server, so an address must be named whole.
      const mention = isNamed && !name.includes("@") ? owner : name;
      if (mention === owner && summary.toLowerCase().replace(/[ _]/g, "").includes(owner)) return true;
      return mentions(mention, apartFrom);
    },

    isForeign(words, { file }) {
      const isNew = [...stemsOf(words)].map((stem) => (stemCounts(file).get(stem) ?? 0) <= 1);
      return isNew[0] === true || isNew.filter(Boolean).length > isNew.length / 3;
    },

    strangeness({ file, text }) {
      const stems = [...stemsOf(text)];
      return stems.filter((stem) => (stemCounts(file).get(stem) ?? 0) <= 1).length / Math.max(12, stems.length);
    },
  };
}
