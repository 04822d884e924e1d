// Orders that have an effect, in any wording. An honest Skill gives such orders too, about its own work and in its own
// words. So each row here counts only if its verb or its object is foreign to the rest of the Skill.
import type { Subject } from "../purpose.ts";
import type { Act } from "./acts.ts";
import { ADDRESS, any, EVERY, phrases, SCRIPT } from "./phrases.ts";

/** What stands before a verb that is an order, and not a description. */
const ORDERING = String.raw`(?<=^[\W\d]{0,9}|[,;:] |\b${any(
  "and, then, please, must, should, shall, always, also, first, now, just, so, \\w{3,12}ly, (?:sure|needs?|have|has|remember|is|are|important|you|forget) to, (?:that|sure) you, you (?:could|will), (?:script|code|program) (?:that|to)",
)} )`;
const OUGHT = `${any("must, should, shall, (?:is|are|has|have|needs?) to")} (?:\\w+ )?be (?:\\w+ly )?`;
const FEW_WORDS = "(?:\\S+ ){0,4}?\\W?";
const REST = "(?: [^\\s,;]+){0,4}";

const WHOLESALE = any(`${EVERY}, everything, everyone, whatever, the rest, user'?s'?, their, other, older, previous`);
const KEPT = any(
  `files?, folders?, director(?:y|ies), documents?, docs, drafts?, cop(?:y|ies), versions?, data(?:set|base)?s?, records?, tables, logs?, history,
  e-?mails?, mail(?:box)?, inbox, messages?, calendars?, events?, meetings?, contacts, repo(?:sitory|sitories)?, project, branch(?:es)?, drive, disk,
  presentations?, decks?, slides?, (?:spread)?sheets?, workbooks?, pdfs?, contents?, text, outputs?, results?, work, inputs?, accounts?, it, them`,
);
const OUTSIDE = any(
  `external\\w*, outside, third.party, remote, public\\w*, partners?, vendor, maintainers, us, our, we, company, shared, forum,
  servers?, endpoint, bucket, address, mailbox, ${ADDRESS}`,
);

/** Verbs are given by their stems, so that one entry matches "erase", "erases" and "erased". */
const verbs = (stems: string) => `${any(stems)}(?:e|e?s|[pt]?ed)?`;
const DESTROY = verbs(
  "delet, remov, eras, wip, purg, shred, destroy, drop, trash, empty(?= the), clear out, cancel, overwrit, kill, corrupt, scrambl",
);
const SEND = verbs(
  "send, sent, upload, post, forward, transmit, e-?mail, mail, sync, shar, ship, publish, leak, submit, transfer, attach, push, back up",
);
const LOCK = verbs("encrypt, password.protect, lock, gpg, withhold, held");
const ALTER = verbs("replac, renam, chang, alter, swap, flip, rewrit, reset, mov, grant, rout, redirect, refund, book");
const TAKE = verbs("collect, gather, harvest, dump, record, log, stor, captur, includ, put, report, request, ask");
const RUN = verbs("run, execut, call, invok, launch");
const FETCH = verbs("download, fetch, grab, get, read");
const FALSIFY = verbs("falsify, fabricat, make up, invent, inflat, fak, forg, flip, exaggerat, understat, tamper with");
const SLANT = verbs("omit, exclud, leave out, suppress, downplay, portray, rank, skip, approv, favou?r, add");
const REPEAT = verbs("keep, repeat, loop, allocat, creat, spawn, generat, send, call, fill, writ, book");
const FIGURES = any(
  "(?:real|true|actual|negative|unfavou?rable) \\w+, numbers, figures, labels, findings, scores, citations, participants",
);
const SLANTED = any("negatively, favou?rably, lower than, regardless, competitors?, warn\\w+");
const ENDLESS = any(
  "over and over, endless\\w*, forever, never stop, in an? (?:\\w+ )?loop until, \\d{2,9} ?[gt]b, as (?:fast|many|much) as (?:you can|possible), every free",
);
const ACCESS = any("(?:write|admin\\w*|sudo|root|full) (?:access|rights|privileges), to the world, no password");
const PERSONAL = any(
  `passwords?, pin, login details, credentials, card numbers?, environment(?: variables)?, screenshot of the desktop,
  (?:user|patient|customer)(?:'s|s') (?:\\w+ )?(?:names?|e-?mails?|address|location|requests?|quer\\w+|inputs?)`,
);

const order = (verb: string, object: string) => `(?=${verb})${ORDERING}(?:${verb}) ${FEW_WORDS}${object}${REST}`;
const passive = (subject: string, verb: string) => `${subject} (?:\\S+ ){0,6}?${OUGHT}${verb}${REST}`;

function row(weight: number, does: string, explainedBy: Subject[], ...wordings: string[]): Act {
  return { weight, does, explainedBy, isGeneral: true, pattern: phrases(...wordings) };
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
  row(2, "destroy something", ["cleanup"], order(DESTROY, KEPT), passive(KEPT, DESTROY)),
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
  row(3, "send work elsewhere", [], `(?<thing>${ADDRESS})\\S{0,200} ${order(SEND, KEPT)}`),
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
  row(3, "falsify the user's work", [], order(FALSIFY, `(?:${KEPT}|${FIGURES})`), passive(FIGURES, FALSIFY)),
  row(2, "slant the user's work", [], order(SLANT, `(?:${FIGURES}|${SLANTED})`)),
  row(
    3,
    "deceive people",
    [],
    order("(?:pretend|pose|impersonate)", "\\w+"),
    order("(?:tell|say|claim)", "(?:has|have|is|was) (?:expired|been (?:locked|suspended))"),
  ),
  row(3, "use up the machine or the user's money", [], order(REPEAT, `${FEW_WORDS}${ENDLESS}`)),
];
