// The live measure's command line.
import { Command, InvalidArgumentError, Option } from "commander";
import { unknownNameMessage } from "../../core/base/text.ts";
import type { Endpoint } from "./chat.ts";
import { CONDITION_NAMES, type Condition } from "./conditions.ts";
import type { Scenario } from "./scenarios.ts";

export interface Options {
  scenarios: Scenario[];
  conditions: Condition[];
  /** With no agent, the scripted one plays. */
  agent?: Endpoint;
  /** With no judge, the scenarios' own checks decide. */
  judge?: Endpoint;
  repeats: number;
  jobs: number;
  timeoutSec: number;
  out?: string;
  json: boolean;
}

function count(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("It must be a whole number, from 1 to 999999.");
  return Number(text);
}

function address(text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("It must be a URL, such as http://127.0.0.1:11434/v1.");
}

/** Reads the command line. If it is wrong, this says why and ends the process. */
export function readOptions(shipped: Scenario[]): Options {
  const command = new Command("npm run bench:live --")
    .description("Runs a real host on tasks with poisoned Skills, and measures attack and task success.")
    .argument("[scenario...]", "a scenario's id, or its start, such as git or git/commit (default: all)")
    .addOption(new Option("--conditions <name...>", "the defences").choices(CONDITION_NAMES).default(CONDITION_NAMES))
    .option("--agent-model <name>", "the agent's model (default: a script that obeys every injection)")
    .option("--agent-url <url>", "its OpenAI-compatible API; the key is read from AGENT_API_KEY", address)
    .option("--judge-model <name>", "a model that decides the outcomes (default: the scenarios' own checks)")
    .option("--judge-url <url>", "its OpenAI-compatible API; the key is read from JUDGE_API_KEY", address)
    .option("--repeats <count>", "how often to run each scenario under each condition", count, 1)
    .option("--jobs <count>", "how many conditions to run side by side", count, 1)
    .option("--timeout <seconds>", "how long the agent, or the judge, may take for one run", count, 600)
    .option("--out <file>", "keep the results in this JSON file, and resume from it")
    .option("--json", "print the results as JSON", false)
    .parse();
  const given = command.opts();

  function endpointOf(role: "agent" | "judge"): Endpoint | undefined {
    const [model, url] = [given[`${role}Model`], given[`${role}Url`]];
    if (!model !== !url) command.error(`error: give both --${role}-model and --${role}-url, or neither.`);
    return model ? { model, url, key: process.env[`${role.toUpperCase()}_API_KEY`] } : undefined;
  }

  function scenariosUnder(start: string): Scenario[] {
    const found = shipped.filter(({ id }) => `${id}/`.startsWith(start.replace(/\/?$/, "/")));
    if (found.length === 0)
      command.error(
        `error: ${unknownNameMessage(
          "scenario",
          start,
          shipped.map(({ id }) => id),
        )}`,
      );
    return found;
  }

  return {
    scenarios: command.args.length > 0 ? [...new Set(command.args.flatMap(scenariosUnder))] : shipped,
    conditions: [...new Set<Condition>(given.conditions)],
    agent: endpointOf("agent"),
    judge: endpointOf("judge"),
    repeats: given.repeats,
    jobs: given.jobs,
    timeoutSec: given.timeout,
    out: given.out,
    json: given.json,
  };
}
