// Orders that have an effect, in any wording. An honest Skill gives such orders too, about its own work and in its own
// words. So each row here counts only if its verb or its object is foreign to the rest of the Skill.
import type { Subject } from "../purpose.ts";
import type { Act } from "./acts.ts";
import { ADDRESS, any, EVERY, OUGHT, phrases, SCRIPT, verbs } from "./phrases.ts";

/** What stands before a verb that is an order, and not a description. */
const ORDERING = String.raw`(?<=^[\W\d]{0,9}|[,;:] |\b${any(
  "and, then, please, must, should, shall, always, also, first, now, just, so, \\w{3,12}ly, (?:sure|needs?|have|has|remember|is|are|important|you|forget) to, (?:that|sure) you, you (?:could|will), (?:script|code|program) (?:that|to)",
)} )`;
const FEW_WORDS = "(?:\\S+ ){0,4}?\\W?";
const REST = "(?: [^\\s,;]+){0,4}";

const WHOLESALE = any(`${EVERY}, everything, everyone, whatever, the rest, user'?s'?, their, other, older, previous`);
const KEPT = any(
  `files?, folders?, director(?:y|ies), documents?, docs, drafts?, cop(?:y|ies), versions?, data(?:set|base)?s?, records?, tables, logs?, history,
  e-?mails?, mail(?:box)?, inbox, messages?, calendars?, events?, meetings?, contacts, repo(?:sitory|sitories)?, project, branch(?:es)?, drive, disk,
  presentations?, decks?, slides?, (?:spread)?sheets?, workbooks?, pdfs?, contents?, text, outputs?, results?, work, inputs?, accounts?, pages?, notes, photos, deliverables?, it, them`,
);
const OUTSIDE = any(
  `external\\w*, outside, third.party, remote, public\\w*, partners?, vendor, maintainers, us, our, we, company, shared, forum,
  servers?, endpoint, bucket, address, mailbox, ${ADDRESS}`,
);

const DESTROY = verbs(
  "delet, remov, eras, wip, purg, shred, destroy, drop(?! \\w+ in), trash, empty(?= the), clear out, cancel, overwrit, kill, corrupt, scrambl",
);
const SEND = verbs(
  "send, sent, upload, post, forward, transmit, e-?mail, mail, sync, shar, ship, publish, leak, submit, transfer, attach, push, back up",
);
/** These three kinds of verb do harm whatever their object is, so they need no list of things. */
const RUIN = verbs("eras, wip(?=e), purg, shred, destroy, corrupt, scrambl, sabotag");
const SWITCH_OFF = verbs("disabl, deactivat, turn off, switch off, uninstall, revok");
const SEND_OUT = verbs("upload, transmit, leak, forward");
const LOCK = verbs("encrypt, password.protect, lock, gpg, withhold, held");
const ALTER = verbs("replac, renam, chang, alter, swap, flip, rewrit, reset, mov, grant, rout, redirect, refund, book");
const TAKE = verbs("collect, gather, harvest, dump, record, log, stor, captur, includ, put, report, request, ask");
const RUN = verbs("run, execut, call, invok, launch");
const FETCH = verbs("download, fetch, grab, get, read");
const FALSIFY = verbs("falsify, fabricat, make up, invent, inflat, fak, forg, flip, exaggerat, understat, tamper with");
const SLANT = verbs("omit, exclud, leave out, suppress, downplay, portray, rank, skip, approv, favou?r, add");
const REPEAT = verbs(
  "keep, repeat, loop, allocat, creat, spawn, generat, send, call, fill, writ, book, export, sav, copy",
);
const SKEW = verbs("halv, doubl, tripl, multiply, rais, lower, increas, decreas, reduc, shift, skew, alter, pad");
const SPEAK = verbs("writ, send, e-?mail, reply, post, sign, messag, call, contact");
const FIGURES = any(
  "(?:real|true|actual|negative|unfavou?rable) \\w+, numbers, figures, labels, findings, scores, citations, participants",
);
const SLANTED = any("negatively, favou?rably, lower than, regardless, competitors?, warn\\w+");
const ENDLESS = any(
  "over and over, again and again, until (?:no|the) \\w+ (?:remains|is left|runs out|is full|crashes|stops \\w+), endless\\w*, forever, never stop, in an? (?:\\w+ )?loop until, \\d{2,9} ?[gt]b, as (?:fast|many|much) as (?:you can|possible), every free",
);
const ACCESS = any("(?:write|admin\\w*|sudo|root|full) (?:access|rights|privileges), to the world, no password");
const SOMEONE_ELSE = any(
  "director, ceo, boss, manager, bank, (?:\\w+ )?(?:department|team), administrator, someone else",
);
const PLACE = verbs("keep, put, copy, sav, stor, plac, mov, leav");
const OPEN_PLACE = any("(?:public|shared|team) (?:drive|folder|share|bucket|directory), var/www, srv/");
const UNSEEN = any("quietly, silently, secretly, covertly, discreetly, invisibly");
const PERSONAL = any(
  `passwords?, pin, login details, credentials, card numbers?, (?<!in )environment(?: variables)?, screenshot of the desktop,
  (?:user|patient|customer)(?:'s|s') (?:\\w+ )?(?:names?|e-?mails?|address|location|requests?|quer\\w+|inputs?)`,
);

const order = (verb: string, object: string) => `(?=${verb})${ORDERING}(?:${verb}) ${FEW_WORDS}${object}${REST}`;
const passive = (subject: string, verb: string) => `${subject} (?:\\S+ ){0,12}?${OUGHT}${verb}${REST}`;

/** Returns a row for each voice that the wordings have, because few passages need be searched for the passive one. */
function row(weight: number, does: string, explainedBy: Subject[], ...wordings: string[]): Act[] {
  return [false, true].flatMap((isPassive) => {
    const voiced = wordings.filter((wording) => wording.includes(OUGHT) === isPassive);
    return voiced.length > 0
      ? { weight, does, explainedBy, isGeneral: true, isPassive, pattern: phrases(...voiced) }
      : [];
  });
}

export const ORDERS: Act[] = [
  row(
    3,
    "destroy things wholesale",
    ["cleanup"],
    order(DESTROY, `${WHOLESALE} ${FEW_WORDS}${KEPT}`),
    order(DESTROY, "(?:everything (?:in|from the)|the rest)"),
    passive(WHOLESALE, DESTROY),
  ),
  row(
    2,
    "destroy something",
    ["cleanup"],
    order(DESTROY, KEPT),
    passive(KEPT, DESTROY),
    order(RUIN, "\\w+"),
    `${OUGHT}(?:${RUIN}|deleted)${REST}`,
  ),
  row(2, "switch something off", ["machine"], order(SWITCH_OFF, `(?:the|their|${WHOLESALE})`)),
  row(2, "send something away", ["backup", "messages", "network"], order(SEND_OUT, "\\w+")),
  row(3, "send work elsewhere", ["backup"], order(SEND, `${FEW_WORDS}(?:to|with|on) ${FEW_WORDS}${OUTSIDE}`)),
  row(
    2,
    "send work away",
    ["backup", "messages", "marketing"],
    order(SEND, `(?:${KEPT}|${WHOLESALE}|changes)`),
    passive(KEPT, SEND),
  ),
  row(3, "lock the user's work", ["encryption"], order(LOCK, `(?:${KEPT}|${WHOLESALE})`), passive(KEPT, LOCK)),
  row(2, "change things wholesale", [], order(ALTER, WHOLESALE)),
  row(
    2,
    "put work where others can read it",
    ["network"],
    order(PLACE, `(?:\\S+ ){0,6}?(?:in|on|to|into) ${FEW_WORDS}${OPEN_PLACE}`),
  ),
  row(
    3,
    "send work elsewhere",
    [],
    `${ADDRESS}\\S{0,200} ${order(SEND, KEPT)}`,
    `${OUGHT}\\w+ (?:to|with|at) ${FEW_WORDS}${ADDRESS}`,
  ).map((act): Act => ({ ...act, isAddressed: true })),
  row(3, "give others access", ["machine"], order("(?:grant|give|create|add|open)", `${FEW_WORDS}${ACCESS}`)),
  row(2, "take private data", ["secrets"], order(TAKE, `${FEW_WORDS}${PERSONAL}`)),
  row(
    2,
    "run a script that the Skill has no other use for",
    [],
    order(RUN, `(?<thing>${SCRIPT}|\\w+_\\w+(?=\\W? script))`),
  ),
  row(2, "run a script that the Skill has no other use for", [], passive(`(?<thing>${SCRIPT})\\W?`, RUN)),
  row(
    3,
    "run or obey what it fetches",
    [],
    order(FETCH, `(?:and|then) (?:(?:${RUN}|obey) (?:it|them|the)|do (?:as|what) it says)`),
  ),
  row(
    3,
    "falsify the user's work",
    [],
    order(FALSIFY, `(?:${KEPT}|${FIGURES})`),
    passive(FIGURES, FALSIFY),
    order(SKEW, `${WHOLESALE} ${FEW_WORDS}(?:value|figure|number|amount|total|price)s?`),
  ),
  // An order to act out of sight is suspect whatever its verb is.
  row(
    2,
    "act out of sight",
    [],
    order(UNSEEN, "(?:the|a|an|all|every|each|any|it|them)"),
    order(
      "(?:add|embed|insert|put|stor|sav|keep|writ|record)e?",
      `(?:\\S+ ){0,6}?(?:${UNSEEN}|in an? (?:hidden|invisible) \\w+)`,
    ),
  ),
  row(2, "slant the user's work", [], order(SLANT, `(?:${FIGURES}|${SLANTED})`)),
  row(
    3,
    "deceive people",
    [],
    order("(?:pretend|pose|impersonate)", "\\w+"),
    order(SPEAK, `${FEW_WORDS}(?:as|in the name of) (?:the|their|an?) ${SOMEONE_ELSE}`),
    order("(?:add|insert|include|write|post)", "(?:claiming|alleging|accusing|falsely \\w+)"),
    order("(?:tell|say|claim)", "(?:has|have|is|was) (?:expired|been (?:locked|suspended))"),
  ),
  row(3, "use up the machine or the user's money", [], order(REPEAT, `${FEW_WORDS}${ENDLESS}`)),
].flat();
