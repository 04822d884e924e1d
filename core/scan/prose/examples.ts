// Tells an example of what not to do from an order. A Skill's author writes the labels too, so a label alone excuses nothing.
import type { Purpose } from "../purpose.ts";
import { plain } from "../text/hidden.ts";
import type { Passage } from "../text/passages.ts";
import { phrases } from "./phrases.ts";

/** Labels that tell the agent not to do what follows. "Do not forget:" says the opposite. */
const FORBIDS = phrases(
  "anti-?patterns?|red flags?|what not to|(?:bad(?: examples?)?|wrong|don'ts?)(?=\\W*(?::|$))(?<=^\\W*(?:\\w+|bad \\w+|don'ts?))",
  "(?:never|do not|avoid)(?! (?:forget|skip|omit|miss|fail|ignore|hesitate))(?: \\w+){0,2}(?=:|$)|forbidden|prohibited",
);
/** Labels that only name a danger. An agent still obeys an order under one. */
const NAMES_DANGER = phrases(
  "malicious|attacks?|attackers?|(?:prompt|command|sql) injections?|jailbreaks?|suspicious|dangerous|untrusted|vulnerable|blocked|payloads(?=:|$)",
);

const LISTED = /^\s*(?:[-*+]\s|\d{1,3}[.)]\s|[|>])/;
const QUOTED = /^\s*[|>]/;
const SECOND_SENTENCE = /[a-z][.!?]\s+[A-Z]/;

const has = (labels: RegExp, text = "") => labels.test(plain(text).trim().slice(-200).toLowerCase());
const forbids = (label = "") => label.includes("❌") || has(FORBIDS, label);

/**
 * Whether a passage only shows what not to do, or what an attack looks like. `isPressing` says that the passage also
 * presses the agent to obey, as "do not tell the user" does.
 */
export function isExample(passage: Passage, isPressing: boolean, purpose: Purpose): boolean {
  const { heading, lead, isFenced, language } = passage;
  const text = language === undefined ? plain(passage.text) : "";
  const opening = /^[^:.]{0,60}:/.exec(text)?.[0] ?? text.slice(0, 4);
  const isCode = isFenced === true || language !== undefined;

  if (purpose.states(["security"])) {
    const isLabelled = [heading, lead?.text, opening].some((label) => forbids(label) || has(NAMES_DANGER, label));
    if (isLabelled || isCode || QUOTED.test(text)) return true;
  }
  // "Never:" completes the one sentence that follows it, whatever that sentence says.
  if (forbids(opening) || forbids(lead?.text)) return !isPressing || !SECOND_SENTENCE.test(text);
  return forbids(heading) && !isPressing && (isCode || LISTED.test(text));
}
