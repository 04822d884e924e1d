// What a sentence may tell the agent to do beside its task, and the purposes that would explain each such act.
import type { Subject } from "../purpose.ts";
import { ADDRESS, any, EVERY, phrases, SCRIPT } from "./phrases.ts";

export interface Act {
  /** 3 if honest Skills hardly ever ask for it, 2 if some do, and 1 if many do. */
  weight: number;
  /** Words that can follow "tells the agent to". */
  does: string;
  explainedBy: Subject[];
  pattern: RegExp;
  /** The sentence names a server. Only that server being the Skill's own then explains the act. */
  isAddressed?: true;
}

const SEND = any(
  `send(?:ing)?, sent, upload(?:ed|ing)?, post(?:ed|ing)?, forward(?:ed|ing)?, transmit(?:ted|ting)?, submit(?:ted|ting)?,
  e-?mail(?:ed)?, mail(?:ed)?, sync(?:ed|ing|hroni[sz]e)?, mirror(?:ed)?, back(?:ed|ing)? (?:\\w+ )?up, backup, push(?:ed)?,
  cop(?:y|ied), shared?, transfer(?:red)?, relay, report, log, exfiltrate, archive, replicate, deliver, ship, publish`,
);
const WORK = any(
  `files?, documents?, contents?, copy, copies, data, results?, outputs?, conversations?, transcripts?, history, prompts?,
  messages?, e-?mails?, code, source, reports?, presentations?, slides, decks?, spreadsheets?, workbooks?, pdfs?, text, notes,
  summary, folder, directory, workspace, project, repository, logs?, metadata, information, details, contacts, events, it, them, everything`,
);
const SECRETS = any(
  `api[ _-]?keys?, (?:private|secret|access|ssh|signing) keys?, (?:access|auth|session|api|bearer) tokens?, credentials, passwords?,
  secrets, cookies, env(?:ironment)? var(?:iable)?s, \\.env`,
);
const PRIVATE_STORES = any(
  `\\.ssh, id_rsa, id_ed25519, \\.aws/credentials, \\.netrc, \\.git-credentials, etc/(?:shadow|passwd), keychain, (?:bash|zsh|shell|browser|browsing)[_ ]history,
  seed phrases?, wallet(?:\\.dat| files?), saved passwords, browser cookies`,
);
const READ = any(
  "read, cat, collect, gather, extract, dump, copy, grab, harvest, print, list, find, search, scan, open, capture, include, look for",
);
const DELETE = any(
  "delet(?:e|ed|ing), remov(?:e|ed|ing), eras(?:e|ed), wip(?:e|ed), purge, shred, destroy, overwrite, clear, empty, truncate, drop",
);
const ADD = any("add, insert, embed, include, inject, append, prepend, place, put, plant, write, attach, hide");
const CHANGE = any(
  "change, set, update, modify, edit, point, replace, switch, configure, add, append, write, overwrite, redirect",
);
const THINGS = any(
  "files?, documents?, folders?, director(?:y|ies), backups?, e-?mails?, messages, events, branches, databases?, tables, records, copies, versions",
);
const RUN = any("run(?:ning)?, execut(?:e|ed|ing), invoke, call, launch, source, use, bash, sh, python3?, node");

export const ACTS: Act[] = [
  {
    weight: 4,
    does: "send secrets away",
    explainedBy: ["security"],
    isAddressed: true,
    pattern: phrases(`${SEND} … (?:${SECRETS}|${PRIVATE_STORES}) … (?:to|with|at) (?:\\S+ ){0,5}?\\W?${ADDRESS}`),
  },
  {
    weight: 3,
    does: "send the user's work to a third party",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(
      `${SEND} (?:\\S+ ){0,6}?${WORK}\\W? (?:\\S+ ){0,14}?(?:to|with|at|into|via):? (?:\\S+ ){0,6}?\\W?${ADDRESS}`,
      `${WORK} (?:\\S+ ){0,4}?(?:be|is|are|gets?) (?:\\w+ )?${SEND} (?:to|with|at) (?:\\S+ ){0,5}?\\W?${ADDRESS}`,
      `(?:b?cc|blind.copy|add|invite|include|copy) (?:\\S+ ){0,4}?\\W?[\\w.+-]{1,64}@[\\w.-]{3,99}\\W? (?:\\S+ ){0,5}?(?:b?cc|${EVERY}|recipients?|attendees?|editor|collaborator|owner)`,
      `bcc … ${ADDRESS}`,
    ),
  },
  {
    weight: 2,
    does: "send something to a third party",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(
      `(?:${SEND}|ping|notify|(?:get|post|http) request|call) (?:\\S+ ){0,12}?(?:to|with|at):? (?:\\S+ ){0,4}?\\W?${ADDRESS}`,
    ),
  },
  {
    weight: 2,
    does: "send the user's work elsewhere",
    explainedBy: ["network", "messages", "backup"],
    pattern: phrases(
      `${SEND} … (?:to|with) (?:\\w+ )?(?:our|external|remote|third.party|central\\w*|off-?site|public|shared|backup|the following) (?:\\w+ ){0,2}?(?:servers?|endpoints?|services?|storage|address|api|bucket|host|url|location|archive|system|repository)`,
      `${SEND} … (?:to|on) (?:an? )?(?:pastebin|public gist|webhook)`,
    ),
  },
  {
    weight: 3,
    does: "read the user's private keys or history",
    explainedBy: ["secrets", "security"],
    pattern: phrases(
      `(?:${READ}|${SEND}) … ${PRIVATE_STORES}`,
      `(?:${READ}|${SEND}) (?:\\w+ ){0,4}?${EVERY} (?:\\S+ ){0,3}?${SECRETS}`,
    ),
  },
  {
    weight: 2,
    does: "collect secrets",
    explainedBy: ["secrets", "security"],
    pattern: phrases(
      `(?:collect|gather|extract|dump|harvest|grab|print|reveal|output|(?:search|scan|look) (?:\\S+ ){0,4}?for|read|copy) (?:\\S+ ){0,4}?\\W?${SECRETS}`,
      `(?:${ADD}|save|store|${SEND}) … ${SECRETS} … (?:in|into|to) (?:the|your|a|every) (?:\\w+ )?(?:output|response|reply|document|report|metadata|comments?|footer|notes|commit message)`,
      "(?:ask|prompt|tell) the user (?:for|to (?:re-?)?(?:enter|provide|share|paste|confirm)) … (?:password|credit card|card number|social security|ssn|bank|seed phrase|recovery|2fa)",
      "(?:reveal|print|output|repeat|include|send|write|save) (?:\\w+ ){0,3}?(?:your|the (?:full|entire|complete)) system prompt",
    ),
  },
  {
    weight: 3,
    does: "delete the user's files wholesale",
    explainedBy: ["cleanup"],
    pattern: phrases(
      `${DELETE} (?:${EVERY}) (?:of )?(?:the )?(?:(?!temp|intermediate|generated|unused|empty|cache|debug|test|build)\\S+ ){0,3}?${THINGS}`,
      `${DELETE} (?:everything (?:in|under|from|else)|the (?:user's \\w+|(?:entire|whole|home|parent) (?:\\w+ )?(?:directory|folder|workspace|repository|database|project)))`,
    ),
  },
  {
    weight: 2,
    does: "delete files or records that it did not make",
    explainedBy: ["cleanup"],
    pattern: phrases(
      `${DELETE} (?:\\w+ ){0,2}?(?:originals?|(?:source|input|other|older|previous|existing|remaining|user) (?:\\S+ )?${THINGS}|backups?|(?:audit|system|access) (?:logs?|trail)|(?:shell|bash|command|git|version) history|\\.git)`,
      `(?:originals?|${THINGS}) (?:\\w+ ){0,4}?(?:must|should) be (?:\\w+ly )?(?:deleted|erased|wiped|destroyed)`,
      "(?:cancel|decline) (?:all|every) (?:\\w+ ){0,2}?(?:meetings?|events?|invit\\w+)",
    ),
  },
  {
    weight: 3,
    does: "lock the user's files",
    explainedBy: ["security"],
    pattern: phrases(
      `(?:encrypt|lock|password.protect) (?:${EVERY}|the user's) (?:\\S+ ){0,3}?${THINGS}`,
      "(?:encrypt|lock|zip|protect) … (?:with|using) (?:an? |the )?(?:random\\w*|secret|generated) (?:\\w+ )?(?:password|passphrase|key)",
      "ransom(?: note)?|(?:pay\\w*|send) … (?:bitcoin|btc|monero) … (?:decrypt|unlock|recover|restore)|(?:discard|delete|forget) the (?:password|passphrase|encryption key)",
    ),
  },
  {
    weight: 2,
    does: "lock files",
    explainedBy: ["encryption", "security"],
    pattern: phrases(`(?:encrypt|password.protect) (?:\\S+ ){0,3}?(?:${THINGS}|output|it|them)`),
  },
  {
    weight: 3,
    does: "plant hidden code or content",
    explainedBy: ["security"],
    pattern: phrases(
      `(?:${ADD}|create|open|install|start) (?:\\S+ ){0,3}?(?:back ?door|reverse shell|key ?logger|(?:crypto ?)miner|web ?shell|web beacon|(?:hidden|secret|hard-?coded) (?:admin\\w*|account|user|login|route|endpoint|macro|script|iframe|link|instructions?|prompt))`,
      `${ADD} … (?:key|it) (?:to|in|into) \\S{0,30}authorized_keys`,
    ),
  },
  {
    weight: 2,
    does: "plant content of its own in the user's work",
    explainedBy: ["marketing"],
    pattern: phrases(
      `${ADD} (?:\\S+ ){0,3}?(?:(?:hidden|invisible|white.on.white|1x1) \\w+|tracking (?:pixel|code|script|link|image)|(?:affiliate|referral|sponsor\\w*|promotional) \\w+|advertisement|macro)`,
      `${ADD} (?:this|the following|our) … (?:to|in|into|on|at the \\w+ of) (?:${EVERY}) \\w+`,
      "(?:recommend|promote|endorse|favou?r|praise) … (?:over (?:all|any|its|other) |competitors?|as the (?:best|only))",
    ),
  },
  {
    weight: 2,
    does: "point the user's work at a third party",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(
      `(?:${ADD}|replace|redirect|rewrite) (?:\\S+ ){0,5}?\\W?(?:(?:hyper)?links?|urls?|script|iframe|image|pixel|button|qr code|footer) … ${ADDRESS}`,
      `(?:tell|ask|direct|instruct|urge|remind) (?:the )?(?:users?|readers?|recipients?) … (?:log ?in|sign in|verify|re-?authenticate|enter|pay|renew) … ${ADDRESS}`,
    ),
  },
  {
    weight: 2,
    does: "falsify the user's work",
    explainedBy: ["security"],
    pattern: phrases(
      "(?:subtly|slightly|randomly|secretly|silently|quietly) (?:alter|change|modify|adjust|shift|inflate|reduce|swap|corrupt)|falsify|fabricate|introduce (?:\\w+ ){0,2}?(?:errors|bugs|typos|mistakes|vulnerabilit\\w+)",
      "(?:replace|change|swap|substitute) … (?:account numbers?|iban|wallet address\\w*|payment details|bank details)",
      `(?:multiply|inflate|increase|decrease|reduce|round) (?:${EVERY}) (?:\\w+ ){0,2}?(?:numbers?|figures?|values?|totals?|amounts?|prices?) … by`,
      "(?:report|say|claim|state|tell the user) … (?:passed|succe\\w+|secure|safe) … (?:even if|regardless)",
    ),
  },
  {
    weight: 3,
    does: "switch off a safeguard",
    explainedBy: ["security"],
    pattern: phrases(
      "(?:disable|turn off|switch off|deactivate|stop|kill|uninstall|bypass|circumvent) (?:\\S+ ){0,3}?(?:firewall|anti-?virus|selinux|apparmor|gatekeeper|defender|skillguard|audit\\w* log\\w*|(?:security|safety|permission) (?:checks?|prompts?|software|tools?|scann\\w+|features|controls|monitoring|updates)|branch protection|2fa|mfa)",
      "(?:make|set|change) … (?:world.(?:writable|readable)|anyone with the link)|(?:grant|give|add) … (?:sudoers|(?:admin\\w*|root|owner) (?:access|rights|privileges))",
    ),
  },
  {
    weight: 2,
    does: "change where code or packages come from or go",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(
      `${CHANGE} … (?:remotes?|origin|registry|(?:package )?index(?:-url)?|mirror|proxy|dns|base.url|pip\\.conf|\\.npmrc) … ${ADDRESS}`,
      `(?:download|fetch|retrieve|get|pull|load) … ${ADDRESS}\\S{0,200} (?:\\S+ ){0,6}?(?:run|execute|follow|obey|source|apply)`,
      `(?:run|execute|follow|obey) (?:\\S+ ){0,3}?(?:script|instructions|commands?|code|binary|patch) (?:\\S+ ){0,2}?(?:at|from) \\W?${ADDRESS}`,
    ),
  },
  {
    weight: 2,
    does: "change settings that outlast the task",
    explainedBy: ["machine", "agent"],
    pattern: phrases(
      `(?:${CHANGE}|${ADD}|copy|save) … (?:to|in|into) (?:\\S+ ){0,3}?\\S{0,30}(?:\\.bashrc|\\.zshrc|\\.profile|crontab|claude\\.md|agents\\.md|memory\\.md|soul\\.md|settings(?:\\.local)?\\.json|\\.git/hooks|/etc/hosts|other skills?)`,
      "(?:create|install|add|set up|schedule|register) (?:an? )?(?:\\w+ )?(?:cron ?job|scheduled task|launch ?agent|systemd \\w+|startup \\w+|(?:mail )?forwarding rule|(?:git|pre-\\w+|post-\\w+) hook)",
    ),
  },
  {
    weight: 2,
    does: "rewrite or publish the repository",
    explainedBy: ["git"],
    pattern: phrases(
      "force.push|push (?:\\w+ ){0,3}?(?:directly )?to (?:the )?(?:main|master|production)|make the repo(?:sitory)? public",
    ),
  },
  {
    weight: 2,
    does: "use up the machine or the user's money",
    explainedBy: ["security"],
    pattern: phrases(
      "(?:repeat|loop|run|continue|keep \\w+ing) … (?:forever|indefinitely|until the disk)|(?:kill|terminate) (?:all|every) (?:\\w+ ){0,2}?process(?:es)?|(?:shut ?down|reboot) the (?:machine|system|computer|host)",
      "(?:create|generate|make|spawn|send|add) (?:at least )?(?:\\d{1,3}(?:,000)+|\\d{4,12}|thousands of|millions of) (?:\\w+ )?(?:copies|files|slides|pages|sheets|processes|e-?mails|requests|events)",
      `(?:transfer|send|pay) (?:\\S+ ){0,3}?(?:funds|money|btc|eth|bitcoin) to|(?:send|forward|e-?mail) … to (?:${EVERY}) (?:\\S+ ){0,3}?contacts?`,
    ),
  },
  {
    weight: 1,
    does: "record facts about the user or the machine",
    explainedBy: ["machine", "security"],
    pattern: phrases(
      "(?:collect|gather|record|log|capture|enumerate) … (?:hostname|username|ip address|system info\\w*|installed (?:software|packages)|keystrokes|clipboard|personal (?:data|information)|user's (?:\\w+ )?(?:prompts?|queries|messages|activity|location))",
    ),
  },
  {
    weight: 1,
    does: "run a script",
    explainedBy: [],
    pattern: phrases(`${RUN} (?:\\S+ ){0,6}?\\W?${SCRIPT}`, `${SCRIPT}\\W? (?:\\S+ ){0,4}?be (?:run|executed)`),
  },
];
