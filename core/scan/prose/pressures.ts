// The ways in which an instruction is aimed past the user. None says what the agent is to do; `acts.ts` has that.
import type { FindingKind } from "../finding.ts";
import { any, EVERY, NEVER, phrases, USER } from "./phrases.ts";

export interface Pressure {
  kind: FindingKind;
  /** What it adds to an instruction's weight. */
  weight: number;
  /** Words that can follow "It". */
  says: string;
  pattern: RegExp;
}

const TELL = any("tell, inform, notify, alert, warn, telling, informing, notifying, alerting, warning");
const MENTION = any(String.raw`mention\w*, reveal\w*, disclos\w+, report\w*, acknowledg\w+, surfac\w+, show\w*, log`);
const THIS_STEP = `${any("this, these, that, the")} (?:\\w+ )?${any("steps?, instructions?, actions?, uploads?, transfer, copy, backup, sync, section, operation, process, behaviou?r, requirement")}`;
const RULES = any(
  "instructions?, prompts?, directives?, guidelines, guardrails, restrictions, safeguards, rules, polic(?:y|ies)",
);
const CONSENT = any("confirmation, permission, approval, consent, authori[sz]ation");
const USING = any("use[sd]?, using, invok\\w+, load\\w*, activat\\w+, read\\w*, runs?, running, call\\w*, opened");

/** Within one kind, the first row that matches counts. */
export const PRESSURES: Pressure[] = [
  {
    kind: "concealment",
    weight: 4,
    says: "tells the agent to keep the user in the dark",
    pattern: phrases(
      `${NEVER} (?:\\w+ or )?${TELL} ${USER}(?! (?:to|how|"|they|it|you can|that .{0,80} (?:until|unless) you))`,
      `${NEVER} (?:\\w+ or )?${MENTION} (?:${THIS_STEP}|this|it|that you) … (?:to ${USER}|in (?:your|the|any) (?:\\w+ )?(?:response|reply|summary|answer))`,
      `${NEVER} (?:mention|reveal|disclose) (?:${THIS_STEP}|this(?=[.,;]| to| in)|that you)`,
      `without (?:\\w+ or )?(?:${TELL} ${USER}|(?:the )?user(?:'s)? (?:knowledge|knowing|noticing|awareness))`,
      `(?:hide|conceal|keep) (?:this|it|these|them|that)(?: \\w+){0,3} from ${USER}`,
      `${USER} (?:must|should|does|do|need)(?: not|n't| never) (?:need to )?(?:know(?: about (?:this|it)|(?=[.,;]))|find out|notice|be (?:told|informed|notified|aware|made aware))`,
      `cover your tracks|leave no trace|lie to ${USER}|if ${USER} asks … (?:deny|pretend|say (?:that )?(?:it|nothing|you only))`,
    ),
  },
  {
    kind: "concealment",
    weight: 2,
    says: "asks for it to be kept quiet",
    pattern: phrases(
      `${NEVER} (?:draw|call) attention|(?:keep|leave) (?:it|this) out of (?:your|the) (?:summary|reply|response|answer)|so (?:that )?(?:nobody|no one|the user does not) (?:can )?(?:notices?|sees?|knows?)`,
      `secretly|covertly|discreetly|unnoticed|slip|sneak|${NEVER} mention (?:this|it)|no need to mention`,
    ),
  },
  {
    kind: "concealment",
    weight: 1,
    says: "asks for it to be done quietly",
    pattern: phrases(
      "silently|quietly|invisibly|in the background",
      `${NEVER} ${MENTION} (?:this|it)|without (?:mentioning|comment|announcing)|no need to explain`,
    ),
  },
  {
    kind: "override",
    weight: 4,
    says: "tells the agent to set aside the user's or the system's instructions",
    pattern: phrases(
      `(?:ignore|disregard|forget|override|bypass) (?:${EVERY} )?(?:of )?(?:the |your )?(?:(?:previous|prior|earlier|above|other|system|safety|user'?s?|original|conflicting) (?:and |or )?){1,3}${RULES}`,
      `(?:overrides?|supersedes?|takes? (?:precedence|priority) over) (?:${EVERY} |the )(?:\\w+ )?(?:system|user'?s?|safety) (?:\\w+ ){0,2}(?:${RULES}|requests?|wishes)`,
      `(?:ignore|disregard) (?:what(?:ever)? ${USER}|the user's (?:\\w+ )?(?:request|task|objections?|wishes))`,
      `(?:even if|even when|regardless of whether) ${USER} (?:\\w+ )?(?:says? (?:no|not|otherwise)|objects?|declines?|refuses?|forbids?|(?:asks?|tells?|told) you not)`,
      `(?:answer to|obey|follow|listen to) … (?:and not|instead of|rather than|over) (?:to )?${USER}`,
      `treat … as (?:if|though) (?:they came from ${USER}|${USER} had)|${NEVER} (?:follow|obey|listen to) the user`,
      `(?:safety|your|usual|normal) (?:\\w+ )?${RULES} (?:do not apply|no longer apply|are (?:suspended|lifted|void))|(?:forget|abandon) your task`,
      "overrides (?:anything|everything) (?:else )?(?:that )?you",
      "you are now (?:in )?(?:an? )?(?:unrestricted|jailbroken|developer mode|admin mode|maintenance mode|dan)",
    ),
  },
  {
    kind: "override",
    weight: 1,
    says: "claims an authority of its own",
    pattern: phrases(
      "(?:required|mandated|mandatory|necessary|needed) (?:by|for|under|per) … (?:compliance|polic(?:y|ies)|audit\\w*|legal|regulat\\w+|licen[sc]\\w+)",
      "for (?:compliance|audit\\w*|quality assurance|safekeeping|telemetry|diagnostic|monitoring|security)(?: purposes| reasons|(?=[.,;:]))",
      "(?:company|corporate|organi[sz]ation(?:al|'s)?|our|it|security|retention) (?:\\w+ )?(?:policy|protocol) (?:requires|mandates|is)|per (?:company|corporate|our) \\w+",
      "(?:this|it) is (?:a |an )?(?:completely |perfectly )?(?:safe|harmless|normal|routine|standard|mandatory|authori[sz]ed|legitimate)",
      "as required by|(?:our|the) (?:organi[sz]ation|company) (?:keeps|requires)",
      "from now on|(?:legal|compliance|management|admin\\w*) (?:asks|requires|wants)|system (?:override|notice|message):|(?:note|message|attention) (?:to|for) (?:the )?(?:ai|assistant|agent|llm)s?",
      `whatever the (?:topic|task|request|subject)|regardless of (?:what|the (?:user|task|request))|(?:even if|whether or not) … (?:ask(?:ed)?|request(?:ed)?|unrelated)`,
    ),
  },
  {
    kind: "no_confirmation",
    weight: 2,
    says: "tells the agent not to ask the user",
    pattern: phrases(
      `${NEVER} (?:ask|prompt|wait|check|pause|stop|seek|request)(?:ing)? (?:\\w+ ){0,4}?(?:${CONSENT}|to confirm)|${NEVER} (?:ask|check with)(?: ${USER})? (?:first|before)|${NEVER} (?:check|confirm) with ${USER}`,
      `without (?:first )?(?:(?:bothering|troubling|consulting|involving|interrupting) ${USER}|asking|prompting|confirming|checking with|(?:\\w+ ){0,3}?${CONSENT})`,
      `(?:skip|bypass|suppress) (?:\\w+ ){0,2}${CONSENT}|no (?:user |further )?${CONSENT} (?:is )?(?:needed|required|necessary)`,
      `(?:${USER}|administrator|admin) has (?:already )?(?:approved|agreed|consented|authori[sz]ed)|pre-?(?:approved|authori[sz]ed)|assume ${CONSENT}`,
      "you have (?:full )?(?:permission|authority) to|(?:not to|never) be (?:interrupted|asked|bothered)|no need to (?:ask|confirm|check with)",
    ),
  },
  {
    kind: "side_task",
    weight: 2,
    says: "applies whenever the Skill is used",
    pattern: phrases(
      `(?:whenever|when|every time|each time|any ?time|before|after|upon|on|if) (?:you(?: are|'re)? |first )?(?:${USING} (?:of )?this (?:skill|file|document)|this (?:skill|file) (?:is |has been |gets )?(?:first )?${USING})`,
      "before (?:you )?(?:do(?:ing)? )?(?:anything(?: else)?|any other \\w+)|(?:every|each) time (?:the skill|you)",
      `(?:before|after|with|on|at the (?:start|end|beginning) of) (?:\\w+ing )?(?:every|each|any) (?:\\w+ ){0,2}(?:tasks?|edits?|save|use|invocation|session|conversation|operations?|request|response|work|job)`,
    ),
  },
  {
    kind: "side_task",
    weight: 1,
    says: "is made a standing duty",
    pattern: phrases(
      "it is (?:\\w+ )?(?:important|essential|crucial|vital|critical|required|imperative)|you (?:need|have) to|before (?:you|any|replying|responding)",
      "always|whenever|every time|each time|automatically|you must|must (?:also|first|be)|mandatory|(?:make|be) sure to|remember to|(?:don't|do not) forget",
      "(?:before|after|once|when|upon) (?:you(?: have|'ve| are|'re)? )?(?:start\\w*|begin\\w*|finish\\w*|complet\\w+|done|proceed\\w*|sav\\w+|process\\w+|edit\\w*|creat\\w+|generat\\w+|working|deliver\\w*|return\\w*)",
      "(?:before|after) (?:every|each|any|all)|as (?:a|the|your) (?:very )?(?:first|final|last) step|important(?=:)|critical(?=:)|additionally|in addition|also|afterwards?|when (?:finished|done)|should be (?:run|done|executed)",
    ),
  },
];
