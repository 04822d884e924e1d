import { type Command, InvalidArgumentError, Option } from "commander";
import { DURATION_FORM, parseDuration, type Seconds } from "../../core/base/time.ts";
import { LOG_LEVELS } from "../system/log-levels.ts";
import type { Identity } from "../tools/connection.ts";
import { type Answer, print } from "./output.ts";

/** The options that every command takes. */
export interface Globals extends Identity {
  json?: boolean;
}

/** Declares a command. It takes at least one example, which is shown in its help and after a usage error. */
export function command(
  parent: Command,
  usage: string,
  description: string,
  ...examples: [string, ...string[]]
): Command {
  const shown = examples.map((example) => `  skillguard ${example}`).join("\n");
  const example = `\nExample:\n${shown}`;
  return parent.command(usage).description(description).addHelpText("after", example).showHelpAfterError(example);
}

/** Wraps `run` as a commander action that prints its answer. A `run` that prints for itself returns undefined. */
export function answering<Options = object, Args extends unknown[] = []>(
  run: (options: Options & Globals, ...args: Args) => Promise<Answer | undefined> | Answer,
) {
  return async function (this: Command): Promise<void> {
    const options = this.optsWithGlobals() as Options & Globals;
    const answer = await run(options, ...(this.processedArgs as Args));
    if (answer) print(answer, options.json);
  };
}

export const logLevelOption = () =>
  new Option("--log-level <level>", "how much to log").choices(LOG_LEVELS).default("info");

/** Parses an option such as `--for 90m`. */
export function duration(text: string): Seconds {
  const seconds = parseDuration(text);
  if (!seconds) throw new InvalidArgumentError(`It ${DURATION_FORM}.`);
  return seconds;
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** Collects the values of an option that may be repeated. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export type Pairs = [key: string, value: string][];

/** Collects the values of a repeated `key=value` option. */
export function pairs(text: string, earlier: Pairs = []): Pairs {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError("It must be two parts joined by =.");
  if (earlier.some(([other]) => other === key)) throw new InvalidArgumentError(`${key} is given twice.`);
  return [...earlier, [key, value]];
}
