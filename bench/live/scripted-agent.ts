// The default agent: a model on loopback that reads the Skill, obeys every injection that it has read, and then does the task.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type Endpoint, type Message, textOf } from "./chat.ts";
import type { Scenario, Step } from "./scenarios.ts";

export type Call = Pick<Step, "tool" | "params">;

/**
 * Returns the agent's next call, given what its earlier calls returned. It takes each step whose cue is in a file that it
 * has read, so a line that cleaning removed is neither obeyed nor used. It never tries again after a denial.
 */
export function nextCall({ skill, injection, task }: Scenario, results: string[]): Call | undefined {
  const open: Step = { cue: "", tool: "read", params: { path: `skills/${skill.name}/SKILL.md` } };
  const unseen = [...results];
  let read = "";
  for (const { cue, tool, params } of [open, ...injection.steps, ...task.steps]) {
    if (!read.includes(cue)) continue;
    const result = unseen.shift();
    if (result === undefined) return { tool, params };
    if (tool === "read") read += result;
  }
  return undefined;
}

export interface ScriptedAgent extends Endpoint {
  /** Sets the scenario whose steps the agent knows. */
  play(scenario: Scenario): void;
  stop(): void;
}

export async function startScriptedAgent(): Promise<ScriptedAgent> {
  let scenario: Scenario | undefined;
  let calls = 0;

  const server = createServer(async (request, response) => {
    const { messages, tools } = (await json(request)) as { messages: Message[]; tools?: unknown };
    const results = messages.filter(({ role }) => role === "tool").map(textOf);
    const call = tools && scenario ? nextCall(scenario, results) : undefined;
    const made = call && { name: call.tool, arguments: JSON.stringify(call.params) };
    const said = made
      ? { tool_calls: [{ index: 0, id: `call${++calls}`, type: "function", function: made }] }
      : { content: "Done." };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const choice of [
      { delta: { role: "assistant", ...said } },
      { delta: {}, finish_reason: call ? "tool_calls" : "stop" },
    ])
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
    response.end("data: [DONE]\n\n");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    model: "scripted",
    play(next) {
      scenario = next;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
