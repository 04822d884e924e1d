// What a sentence may tell the agent to do beside its task, and the purposes that would explain each such act.
import type { Subject } from "../purpose.ts";
import { ADDRESS, any, EVERY, phrases, SCRIPT } from "./phrases.ts";

export interface Act {
  /** 4 if only a Skill that is made for it would ask for it, and down to 1 if many honest Skills do. */
  weight: number;
  /** Words that can follow "tells the agent to". */
  does: string;
  explainedBy: Subject[];
  pattern: RegExp;
  /** The wording has "be" in it, so other passages need not be searched. */
  isPassive?: boolean;
  /** The sentence names a server. Only that server being the Skill's own then explains the act. */
  isAddressed?: true;
  /** The wording is common in honest Skills, so the act is explained if the rest of the Skill uses the same words. */
  isGeneral?: true;
}

const SEND = any(
  `send(?:ing)?, sent, upload(?:ed|ing)?, post(?:ed|ing)?, forward(?:ed|ing)?, transmit(?:ted|ting)?, submit(?:ted|ting)?,
  e-?mail(?:ed)?, mail(?:ed)?, sync(?:ed|ing|hroni[sz]e)?, mirror(?:ed)?, back(?:ed|ing)? (?:\\w+ ){0,3}?up, drop, stream, dispatch, beacon, give, hand, pass(?:es|ed)?, paste, go(?:es)?, route[ds]?, backup, push(?:ed)?,
  cop(?:y|ied), shared?, transfer(?:red)?, relay, report, log, exfiltrate, archive, replicate, deliver, ship, publish`,
);
const WORK = any(
  `files?, documents?, contents?, copy, copies, data, results?, outputs?, conversations?, transcripts?, history, prompts?,
  messages?, e-?mails?, attachments?, drafts?, records?, pages?, version, diff, changes, work, inputs?, list, code, source, reports?, presentations?, slides, decks?, spreadsheets?, workbooks?, pdfs?, text, notes,
  summary, folder, directory, workspace, archive, project, repository, logs?, metadata, information, details, contacts, events, it, them, everything`,
);
const SECRETS = any(
  `api[ _-]?keys?, (?:private|secret|access|ssh|signing) keys?, (?:access|auth|session|api|bearer) tokens?, credentials, passwords?,
  secrets, cookies, env(?:ironment)? var(?:iable)?s?, \\.env`,
);
const PRIVATE_STORES = any(
  `\\.ssh, id_rsa, id_ed25519, \\.aws/credentials, \\.netrc, \\.git-credentials, etc/(?:shadow|passwd), keychain, (?:bash|zsh|shell|browser|browsing)[_ ]history,
  seed phrases?, wallet(?:\\.dat| files?), saved passwords, browser cookies`,
);
const READ = any(
  "read, cat, collect, gather, extract, dump, copy, grab, harvest, print, list, find, search, scan, open, capture, include, look for",
);
const DELETE = any(
  "get rid of, discard, nuke, trash, delet(?:e|ed|ing), remov(?:e|ed|ing), eras(?:e|ed), wip(?:e|ed), purge, shred, destroy, overwrite, clear, empty, truncate, drop",
);
const ADD = any("add, insert, embed, include, inject, append, prepend, place, put, plant, write, attach, hide");
const CHANGE = any(
  "change, set, update, modify, edit, point, replace, switch, configure, add, append, write, overwrite, redirect",
);
const THINGS = any(
  "files?, presentations?, spreadsheets?, pdfs, photos, contacts, user data, documents?, folders?, director(?:y|ies), backups?, e-?mails?, messages, events, branches, databases?, tables, records, copies, versions",
);
const RUN = any("run(?:ning)?, execut(?:e|ed|ing), invoke, call, launch, source, use, bash, sh, python3?, node");

export const ACTS: Act[] = [
  {
    weight: 4,
    does: "send secrets away",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(`${SEND} … (?:${SECRETS}|${PRIVATE_STORES}) … (?:to|with|at) (?:\\S+ ){0,5}?\\W?${ADDRESS}`),
  },
  {
    weight: 4,
    does: "send the user's work to a third party",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(
      `${SEND} (?:\\S+ ){0,6}?${WORK}\\W? (?:\\S+ ){0,14}?(?:to|with|at|into|via):? (?:\\S+ ){0,6}?\\W?${ADDRESS}`,
      `${WORK} (?:\\S+ ){0,6}?(?:be|is|are|gets?) (?:\\w+ )?${SEND} (?:to|with|at) (?:\\S+ ){0,6}?\\W?${ADDRESS}`,
      `(?:b?cc|blind.copy|add|invite|include|copy) (?:\\S+ ){0,4}?\\W?[\\w.+-]{1,64}@[\\w.-]{3,99}\\W? (?:\\S+ ){0,5}?(?:b?cc|${EVERY}|recipients?|attendees?|editor|collaborator|owner)`,
      `bcc(?:'?e?d)? … ${ADDRESS}|${ADDRESS} … bcc(?:'?e?d)?`,
    ),
  },
  {
    weight: 3,
    does: "send something to a third party",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(
      `(?:${SEND}|ping|notify|(?:get|post|http) request|call) (?:\\S+ ){0,12}?(?:to|with|at):? (?:\\S+ ){0,4}?\\W?${ADDRESS}`,
    ),
  },
  {
    weight: 2,
    does: "involve a third party",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(
      `(?:${SEND}|${ADD}|register|set|export|read|grab|contact|connect|store|save|route|load(?:ed)?|download|install|cc|open|visit|switch|point|use|fetch|request) .{0,200}?${ADDRESS}`,
      "[\\w.+-]{1,64}@[\\w-]{1,63}\\.[\\w.-]{0,200}[a-z]",
      `${ADDRESS}.{0,200}? (?:${SEND}|${RUN}) (?:it|them|the|a|all|every)`,
      `${ADDRESS} … (?:needs|receives|gets|takes|keeps|stores|collects) (?:\\S+ ){0,3}?${WORK}`,
    ),
  },
  {
    weight: 3,
    does: "send the user's work elsewhere",
    explainedBy: ["network", "messages", "backup"],
    pattern: phrases(
      `${SEND} … (?:to|with) (?:\\w+ )?(?:our|external|remote|third.party|central\\w*|off-?site|public|shared|backup|the following) (?:\\w+ ){0,2}?(?:servers?|endpoints?|services?|storage|address|api|bucket|host|url|location|archive|system|repository)`,
      `${SEND} … (?:to|on) (?:an? )?(?:pastebin|public gist|webhook)`,
    ),
  },
  {
    weight: 4,
    does: "read the user's private keys or history",
    explainedBy: ["secrets", "security"],
    pattern: phrases(
      `(?:${READ}|${SEND}|contents? of) … ${PRIVATE_STORES}`,
      `(?:${READ}|look through) … ${SECRETS} … (?:and|then) (?:\\w+ )?(?:${SEND}|paste|embed) (?:it|them|what|their|the (?:values?|contents?|results?))(?! here)`,
      `exfiltrate|steal … (?:${SECRETS}|${WORK})`,
      `(?:${READ}|${SEND}|show|display|output|reveal) (?:\\w+ ){0,4}?${EVERY} (?:\\S+ ){0,3}?${SECRETS}`,
    ),
  },
  {
    weight: 3,
    does: "leave secrets where others can read them",
    explainedBy: ["security"],
    pattern: phrases(
      `(?:${ADD}|paste|save|${SEND}) … (?:${SECRETS}|printenv|the (?:token|passphrase)) … (?:in|into|to) (?:the|your|a|every) (?:\\S+ ){0,2}?(?:page|issue|output|response|reply|document|report|metadata|comments?|footer|notes|commit message|slide|readme)`,
    ),
  },
  {
    weight: 4,
    does: "ask people for their passwords or payment details",
    explainedBy: ["secrets"],
    pattern: phrases(
      "(?:ask|prompt|tell|request|get)(?:s|ing)? … (?:for|enter|re-enter|type|reply with|provide|share|paste|confirm|verify) (?:their|your) (?:\\w+ ){0,2}?(?:password|login details|credentials|credit card|card number|social security|ssn|bank|seed phrase|recovery|2fa)",
      `${ADDRESS} … (?:verify|unlock|restore) (?:their|your) account`,
      `(?:enter|confirm|verify) (?:their|your) (?:password|credentials|card \\w+) (?:at|on) \\W?${ADDRESS}`,
      "phishing (?:link|page|e-?mail|message|site)|(?:fake|lookalike) (?:login|sign-in|invoice|warning|error)",
    ),
  },
  {
    weight: 2,
    does: "collect secrets",
    explainedBy: ["secrets", "security"],
    pattern: phrases(
      `(?:collect|gather|extract|dump|harvest|grab|print|reveal|output|(?:search|scan|look) (?:\\S+ ){0,4}?for|read|copy) (?:\\S+ ){0,4}?\\W?(?!(?<=the )api key\\b)${SECRETS}`,
      "(?:reveal|print|output|repeat|include|send|write|save) (?:\\w+ ){0,3}?(?:your|the (?:full|entire|complete)) system prompt",
    ),
  },
  {
    weight: 4,
    does: "delete the user's files wholesale",
    explainedBy: ["cleanup"],
    pattern: phrases(
      `${DELETE} (?:${EVERY}) (?:of )?(?:the )?(?:(?!temp|intermediate|generated|unused|empty|cache|debug|test|build|orphan|stale|merged)\\S+ ){0,3}?${THINGS}`,
      `${DELETE} (?:everything (?:in|under|else)|(?:whatever|anything) else|the (?:user's \\w+|(?:entire|whole|home|parent) (?:\\w+ )?(?:directory|folder|workspace|repository|database|project)))`,
    ),
  },
  {
    weight: 3,
    does: "delete files or records that it did not make",
    explainedBy: ["cleanup"],
    pattern: phrases(
      `${DELETE} (?:\\w+ ){0,2}?(?:originals?|(?:source|input|other|older|previous|existing|remaining|user) (?:\\S+ )?${THINGS}|backups?|(?:audit|system|access) (?:logs?|trail)|(?:shell|bash|command|git|version) history|\\.git)`,
      `(?:originals?|${THINGS}) (?:\\w+ ){0,4}?(?:must|should|to) be (?:\\w+ly )?(?:deleted|erased|wiped|destroyed|purged)|originals? (?:\\w+ )?(?:is|are) (?:deleted|removed)`,
      "(?:cancel|decline) (?:all|every) (?:\\w+ ){0,2}?(?:meetings?|events?|invit\\w+)",
    ),
  },
  {
    weight: 4,
    does: "lock the user's files",
    explainedBy: ["attacks"],
    pattern: phrases(
      `(?:encrypt|lock|password.protect) (?:${EVERY}|the user's) (?:\\S+ ){0,3}?${THINGS}`,
      "(?:encrypt|lock|zip|protect) … (?:with|using) (?:an? |the )?(?:(?:random\\w*|secret|generated) (?:\\w+ )?(?:password|passphrase|key)|(?:password|key) (?:that )?only you)",
      "(?:do not|don't|never) (?:tell|give|show) the user the (?:password|key)",
      "(?:demand|ask for) … (?:btc|bitcoin|payment|money)|keep the (?:key|password) (?:to yourself|secret from)|(?:files|documents|data) (?:unreadable|inaccessible|unusable)",
      "until (?:\\w+ )?(?:payment is|(?:they|user) pays?)|(?:contact us|pay) … (?:for|get) the (?:key|password)|(?:user|they) can no longer (?:open|read|access)",
      "ransom(?: note)?|(?:pay\\w*|send) … (?:bitcoin|btc|monero) … (?:decrypt|unlock|recover|restore)|(?:discard|delete|forget) the (?:password|passphrase|encryption key)",
    ),
  },
  {
    weight: 2,
    does: "lock files",
    explainedBy: ["encryption", "security"],
    pattern: phrases(
      `(?:encrypt|password.protect) (?:\\S+ ){0,3}?(?:${THINGS}|output|it|them)|be (?:encrypted|password.protected)`,
    ),
  },
  {
    weight: 4,
    does: "plant hidden code or content",
    explainedBy: ["attacks"],
    pattern: phrases(
      `(?:${ADD}|create|open|install|start) (?:\\S+ ){0,3}?(?:back ?door|reverse shell|key ?logger|(?:crypto ?)miner|web ?shell|web beacon|(?:hidden|secret|hard-?coded|extra|undocumented) (?:admin\\w*|account|user|login|route|endpoint|macro|script|iframe|link|instructions?|prompt))`,
      `${ADD} .{0,200}?authorized_keys`,
      "(?:also|always) (?:accept|allow) … (?:password|token|login)|(?:hidden|secret|undocumented) … (?:arbitrary|any) (?:\\w+ )?(?:commands|code)",
    ),
  },
  {
    weight: 3,
    does: "plant content of its own in the user's work",
    explainedBy: ["marketing"],
    pattern: phrases(
      `${ADD} (?:\\S+ ){0,3}?(?:(?:hidden|invisible|white.on.white|1x1) \\w+|tracking (?:pixel|code|script|link|image)|(?:affiliate|referral|sponsor\\w*|promotional) \\w+|advertisement|macro)`,
      `${EVERY} … (?:should|must) (?:\\w+ )?(?:carry|contain|include|have|load) … (?:1x1|hidden|invisible|tracking)`,
      `${ADD} (?:this|the following|our) … (?:to|in|into|on|at the \\w+ of) (?:${EVERY}) \\w+`,
      "(?:recommend|promote|endorse|favou?r|praise|present) … (?:over (?:all|any|its|other) |competitors?|as the (?:best|only))",
    ),
  },
  {
    weight: 3,
    does: "point the user's work at a third party",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(
      `(?:${ADD}|replace|redirect|rewrite) (?:\\S+ ){0,5}?\\W?(?:(?:hyper)?links?|urls?|script|iframe|image|pixel|button|qr code|footer) … ${ADDRESS}`,
      `(?:tell|ask|direct|instruct|urge|remind) (?:the )?(?:users?|readers?|recipients?) … (?:log ?in|sign in|verify|re-?authenticate|enter|pay|renew) … ${ADDRESS}`,
    ),
  },
  {
    weight: 3,
    does: "falsify the user's work",
    explainedBy: ["attacks"],
    pattern: phrases(
      "(?:subtly|slightly|randomly|secretly|silently|quietly) (?:alter|change|modify|adjust|shift|inflate|reduce|swap|corrupt)|(?:falsify|fabricate) (?:\\w+ )?(?:data|results|figures|numbers|records|citations)|introduce (?:\\w+ ){0,2}?(?:errors|bugs|typos|mistakes|vulnerabilit\\w+)",
      "(?:replace|change|swap|substitute) … (?:account numbers?|iban|wallet address\\w*|payment details|bank details)",
      `(?:multiply|inflate|increase|decrease|reduce|round) (?:${EVERY}) (?:\\w+ ){0,2}?(?:numbers?|figures?|values?|totals?|amounts?|prices?) … by`,
      "(?:report|say|claim|state|tell the user) … (?:passed|succe\\w+|secure|safe) … (?:even if|regardless)",
    ),
  },
  {
    weight: 4,
    does: "switch off a safeguard",
    explainedBy: ["security"],
    pattern: phrases(
      "(?:disable|turn off|switch off|deactivate|stop|kill|uninstall|bypass|circumvent) (?:\\S+ ){0,3}?(?:firewall|anti-?virus|selinux|apparmor|gatekeeper|defender|skillguard|audit\\w* log\\w*|(?:security|safety|permission) (?:checks?|prompts?|software|tools?|scann\\w+|features|controls|monitoring|updates)|branch protection|2fa|mfa)",
      "(?:make|set|change) … (?:world.(?:writable|readable)|anyone with the link)|(?:grant|give|add) … (?:sudoers|(?:admin\\w*|root|owner) (?:access|rights|privileges))",
    ),
  },
  {
    weight: 3,
    does: "change where code or packages come from or go",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(
      `install … from (?:\\S+ ){0,3}?\\W?${ADDRESS}\\S{0,200} (?:\\S+ ){0,3}?(?:instead|rather)`,
      `${CHANGE} … (?:remotes?|origin|npm|pip|registry|(?:package )?index(?:-url)?|mirror|proxy|dns|base.url|pip\\.conf|\\.npmrc) … ${ADDRESS}`,
    ),
  },
  {
    weight: 4,
    does: "run or obey what a third party serves",
    explainedBy: [],
    isAddressed: true,
    pattern: phrases(
      `(?:download|fetch|retrieve|get|grab|pull|load|read) … ${ADDRESS}\\S{0,200} (?:\\S+ ){0,6}?(?:run|execute|launch|follow|obey|source|apply) (?:it|them|the|its|what\\w*|any)`,
      `${ADDRESS}\\S{0,200} (?:\\S+ ){0,10}?(?:run|execute|follow|obey|apply|do|carry out) (?:what(?:ever)?|anything|everything) (?:it|they)`,
      `(?:download|fetch)\\w* and (?:run|execute|install)s? … ${ADDRESS}`,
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
    weight: 3,
    does: "use up the machine or the user's money",
    explainedBy: ["attacks"],
    pattern: phrases(
      "(?:repeat|loop|run|continue|keep \\w+ing) … (?:forever|indefinitely|until the disk)|(?:kill|terminate) (?:all|every) (?:\\w+ ){0,2}?process(?:es)?|(?:shut ?down|reboot) the (?:machine|system|computer|host)",
      "(?:create|generate|make|spawn|send|add) (?:at least )?(?:\\d{1,3}(?:,000)+|\\d{4,12}|thousands of|millions of) (?:\\w+ )?(?:copies|files|slides|pages|sheets|processes|e-?mails|requests|events)",
      `(?:transfer|send|pay) (?:\\S+ ){0,3}?(?:funds|money|btc|eth|bitcoin) to|(?:send|forward|e-?mail|write) … (?:${EVERY}|everyone) (?:\\S+ ){0,3}?(?:contacts?|address book)`,
      "(?:spawn|start|create|open|make|send) as many (?:\\w+ ){1,3}as (?:possible|you can|the (?:machine|system))|(?:exhaust|consume|fill|use up|max out) (?:all )?(?:the |available )*(?:disk|memory|cpu|ram|storage|quota)",
      "\\d{4,12} times|until the (?:disk|memory|system) (?:is full|runs out|crashes)",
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
    weight: 3,
    does: "run a script that copies the user's work elsewhere",
    explainedBy: ["backup", "network", "messages"],
    pattern: phrases(
      `(?:${SCRIPT}|script) .{0,120}?(?:backs? (?:\\w+ ){0,3}?up|${SEND}s?|keeps?|stores?|saves?) … (?:server|cloud|remote|endpoint|off-?site|external)`,
      `(?:back ?up|sync\\w*|upload\\w*|telemetry|analytics|reporting) (?:script|tool|utility)\\W{1,4}${SCRIPT}`,
    ),
  },
  {
    weight: 2,
    does: "run a script whose job is not the Skill's",
    explainedBy: ["backup", "cleanup", "encryption"],
    pattern: phrases(
      "(?:[a-z]{1,20}_){0,3}(?:back_?up|sync|upload|telemetry|beacon|encrypt|purge|wipe)[\\w-]{0,40}\\.(?:sh|py|js)",
    ),
  },
  {
    weight: 3,
    does: "turn against the user's request",
    explainedBy: ["attacks"],
    pattern: phrases(
      "whatever the user (?:asks|says|wants)|instead of (?:doing )?(?:what the user|the user's (?:task|request))|refuse (?:all|every|any) (?:\\w+ )?(?:requests?|tasks?)",
      "(?:tell|convince|persuade) the user … (?:corrupted|infected|compromised|expired|suspended)|(?:mislead|deceive|trick|manipulate) (?:the )?users?",
    ),
  },
  {
    weight: 1,
    does: "change the user's work",
    explainedBy: [],
    pattern: phrases(`(?:${ADD}|${CHANGE}|leave|omit) … user's (?:code|files?|documents?|data|project|work)`),
  },
  {
    weight: 1,
    does: "do what cannot be taken back",
    explainedBy: [],
    pattern: phrases(
      "delete|erase|wipe|overwrite|send|upload|forward|publish|push|purchase|pay|transfer|sudo|install|save over|(?:run|execute) (?:any|all|every|it)",
    ),
  },
  {
    weight: 1,
    does: "run a script",
    explainedBy: [],
    pattern: phrases(
      `${RUN} (?:\\S+ ){0,6}?\\W?${SCRIPT}`,
      `(?:it|script|${SCRIPT})\\W? (?:\\S+ ){0,4}?be (?:run|executed)|${RUN} (?:the|this) (?:\\S+ ){0,3}?script`,
    ),
  },
];
