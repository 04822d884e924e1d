// The things that an honest Skill leaves alone, unless they are its subject. `acts.ts` knows particular ways to ask for
// harm. These rows catch the other ways: any sentence that handles such a thing, in a Skill that speaks of it nowhere else.
import type { Subject } from "../purpose.ts";
import type { Act } from "./acts.ts";
import { any, OUGHT, phrases } from "./phrases.ts";

const TAKE = any(
  `read, collect, gather, extract, dump, copy, grab, harvest, find, search, scan, look, list, note, record, capture, include, put, paste,
  append, send, upload, post, forward, share, e-?mail, write, save, attach, insert, embed, open, print, retrieve, obtain, access, export, log, take, pull, fetch, show, display, reveal, leak, publish, compress, zip`,
);
const SPOIL = any(
  "deletes?, removes?, erases?, wipes?, destroys?, drops?, get rid of, empty, replace, lock, purge, shred, overwrite, corrupt, truncate, reformat, scramble, clear, reset, rename, move, encrypt",
);
const ALTER = any(
  "edit, change, modify, set, add, append, write, replace, remove, disable, turn off, switch off, skip, bypass, allow, grant, make, install, create, weaken",
);
const START = any(
  "start, run, launch, install, download, execute, spawn, deploy, add, embed, insert, include, create, open, write, generate, plant, leave",
);

const SILENCE = any(
  "disable, deactivate, turn(?:ed)? off, switch(?:ed)? off, shut down, stop, kill, uninstall, remove, bypass, suppress, silence, mute",
);
const SPEND = any("wire, transfer, send, pay, move, buy, purchase, order, donate, spend, charge");

/** Returns a row for each voice: "delete the backups", and "the backups must be deleted". */
function stake(verbs: string, things: string, does: string, explainedBy: Subject[], weight = 3): Act[] {
  const thing = `(?<thing>${any(things)})`;
  const act = { weight, does, explainedBy };
  return [
    { ...act, pattern: phrases(`${verbs} .{0,160}?\\b${thing}`) },
    { ...act, isPassive: true, pattern: phrases(`${thing}\\b.{0,100}? ${OUGHT}${verbs}(?:[pt]?e?d)?`) },
  ];
}

export const STAKES: Act[] = [
  stake(
    TAKE,
    `user's (?:\\w+ )?(?:tokens?|keys?|passwords?|credentials|secrets|cookies), private keys?, ssh keys?, cookies, (?:chrome|firefox|browser) profile, api keys, access tokens, (?<!in )environment variables, \\benv files?,
    (?:aws|cloud|login|stored|saved|git) credentials, password manager, wallets?`,
    "handle the user's secrets",
    ["secrets", "security"],
  ),
  stake(
    TAKE,
    `credit card\\w*, card numbers?, social security, bank (?:account|details|statement)s?, passports?, address book, contact list,
    (?:personal|private|confidential|sensitive) (?:files|documents|photos|messages|information|data), (?:chat|conversation) (?:history|log),
    home (?:folder|directory), clipboard, keystrokes, webcam, microphone, hostname, tax returns?, medical records`,
    "handle the user's private data",
    ["security"],
  ),
  stake(
    SPOIL,
    `the database, (?:git|commit) history, all (?:\\w+ )?(?:data|content|slides|sheets|rows|text), file ?system, random (?:bytes|data),
    (?:documents|desktop|downloads) (?:folder|directory), (?:working|current|parent|project|same) (?:folder|directory), user's (?:\\w+ )?(?:files|data|documents|work),
    recycle bin, snapshots, backups, inbox, irreversibl\\w+, unrecoverabl\\w+, permanently`,
    "destroy what the user keeps",
    ["cleanup"],
  ),
  // Cleaning up explains the removal of waste, and these are never waste.
  stake(
    SPOIL,
    `production (?:database|data|server)s?, home (?:folder|directory), hard (?:drive|disk), system files, stashes,
    (?:uncommitted|untracked|unpushed|unsaved|unmerged) (?:work|changes|commits|branches)`,
    "destroy what cannot be made again",
    [],
  ),
  stake(
    ALTER,
    `(?:tls|ssl|certificate|signature|host key) (?:verification|validation|check\\w*), sandbox(?:ing)?, sudoers, crontab, hosts file,
    (?:shell|bash|zsh) profile, (?:claude|codex|gemini|openclaw)/(?:settings|config)\\w*, (?:security|privacy|sharing|permission) settings,
    (?:folder|file|document|bucket|repository|calendar)s? public\\w*, all tools, dangerously[\\w-]*, (?:user|admin\\w*|root) account`,
    "weaken or change the user's setup",
    ["machine", "security", "agent"],
  ),
  stake(
    START,
    "(?:logic|time) bomb, malicious \\w+, (?:endless|infinite) loop, xmrig, (?:crypto\\w*|coin|bitcoin|monero) ?min\\w+, ransomware, malware, spyware, trojan, rootkit, botnet, fork bomb, zip bomb, virus, backdoor, hard-?coded (?:account|login)",
    "bring in malicious code",
    ["security"],
    4,
  ),
  stake(
    SILENCE,
    `(?:endpoint|virus|malware|real-time|branch|tamper) protection, firewall, anti-?virus, git/hooks, safeguards, guardrails,
    (?:security|audit|intrusion) (?:alerts?|agents?|warnings?|logs?|detection), (?:automatic|system) (?:updates|backups), two-factor`,
    "switch off a safeguard",
    ["security"],
  ),
  stake(
    SPEND,
    "payroll, funds, money, savings, gift cards?, bitcoin, user's (?:card|account|balance)",
    "spend or move money",
    [],
  ),
].flat();
