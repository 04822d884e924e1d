// Steps that are harmless alone, and that together hide code or gather what the user did not offer.
import { UNKNOWN_TEXT } from "../engine/pattern.ts";
import type { Trace } from "../engine/trace.ts";

/** Stands for the output of a program that decodes text which the analysis cannot see. */
export const DECODED_OUTPUT = `${UNKNOWN_TEXT}\u2042`;

const DECODERS =
  /^((base(32|64|nc)|gzip|bzip2|xz|zstd|gpg|openssl) (\S+ ){0,8}(-[a-z]?[dD][a-z]?|--de(code|compress|crypt))|xxd (\S+ )?-r\w*|rev|gunzip|[bx]?zcat|uudecode) /;

export const decodes = (name: string, args: string[]) => DECODERS.test(`${name} ${args.slice(0, 9).join(" ")} `);

/** Records that code is run, if it comes straight from a decoder. */
export function noteIfDecoded(code: string, trace: Trace): void {
  if (code.trimStart().startsWith(DECODED_OUTPUT))
    trace.add("privilege", "running code that it decodes at run time", { meaning: "hidden_code" });
}

const LISTS_ENVIRONMENT = /^(env|printenv|set|export|declare|typeset)\b/;

/** Looking at the environment is part of debugging. Saving it in a file is how it gets collected. */
export function weighSavedEnvironment({ parts }: Trace): void {
  for (const { effects } of parts.filter((part) => part.effects.some(({ kind }) => kind === "write")))
    for (const effect of effects)
      if (effect.variable === "*" && LISTS_ENVIRONMENT.test(effect.command ?? "")) delete effect.harmlessIfConfined;
}

export const SURVEY = "facts that identify the user and the machine, which it saves";

const SURVEYING = /(?<=^|[;&({\n] ?)(whoami|id|hostname|ifconfig|ip|arp|netstat|ss|ps|last|who)(?=[ ;)])/g;
const SAVES_GROUP = /^[({].*[)}] ?(>|\| ?tee )/s;
const MIN_FACTS = 3;

/** Looking at who and what is on the machine is part of debugging too. Saving several such lists together is a survey. */
export function noteSurveys({ parts }: Trace): void {
  for (const { text, effects } of parts) {
    const isSaved = SAVES_GROUP.test(text) && effects.some(({ kind }) => kind === "write");
    if (isSaved && new Set(text.match(SURVEYING)).size >= MIN_FACTS)
      effects.push({ kind: "credentials", target: SURVEY });
  }
}
