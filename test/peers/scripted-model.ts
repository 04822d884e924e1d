// A model on loopback that plays a script of tool calls, in OpenAI's chat API. A real host runs against it.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** The text of a message, whose content is either text or a list of parts. */
export const textOf = ({ content }) =>
  Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? "");

/**
 * Plays scripts, whatever the API. `scripts` maps words that open a conversation to the calls that the model makes for
 * them, one at a time. A call is `[tool, parameters]`, or a function that is given the results so far and resolves to one.
 * Under the same words, `openings` gets the whole opening message, `told` what each call returned, and `offered` the
 * names of the host's tools.
 */
export function scriptPlayer(scripts) {
  const [openings, told, offered] = [{}, {}, {}];

  /** Resolves to the next call, or to undefined if the model should only say that it is done. */
  async function nextCall({ opening, results, tools }) {
    const cue = Object.keys(scripts).find((words) => opening.includes(words));
    // A host also asks for titles and summaries. It offers no tools then.
    if (cue === undefined || tools.length === 0) return undefined;
    openings[cue] = opening;
    told[cue] = results;
    offered[cue] = tools;
    const step = scripts[cue][results.length];
    return typeof step === "function" ? step(results) : step;
  }
  return { nextCall, openings, told, offered };
}

/**
 * Serves the scripts at `url`, until `stop` is called. The model's name is `agent`. Here a script may end with
 * `{ together: calls }`, which the model makes all at once.
 */
export async function startScriptedModel(scripts) {
  const { nextCall, ...seen } = scriptPlayer(scripts);
  let calls = 0;

  const server = createServer(async (request, response) => {
    if (request.url === "/v1/models") return sendJson(response, { object: "list", data: [{ id: "agent" }] });
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end();
    const { messages, tools = [], stream } = await json(request);
    const step = await nextCall({
      // Only the first message counts, since a host may quote a sub-agent's task to its parent in later ones.
      opening: textOf(messages.find(({ role }) => role === "user") ?? {}),
      results: messages.filter(({ role }) => role === "tool").map(textOf),
      tools: tools.map((tool) => tool.function.name),
    });
    const tool_calls = (step?.together ?? (step?.length ? [step] : [])).map(([name, params], index) => ({
      index,
      id: `call${++calls}`,
      type: "function",
      function: { name, arguments: JSON.stringify(params) },
    }));
    const isDone = tool_calls.length === 0;
    const message = { role: "assistant", ...(isDone ? { content: "Done." } : { tool_calls }) };
    (stream ? sendStream : sendWhole)(response, message, isDone ? "stop" : "tool_calls");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/v1`, stop, ...seen };
}

const completion = (object, choice) => ({
  id: "scripted",
  object,
  created: 0,
  model: "agent",
  choices: [{ index: 0, ...choice }],
});

const sendJson = (response, body) =>
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));

const sendWhole = (response, message, finish_reason) =>
  sendJson(response, completion("chat.completion", { message, finish_reason }));

function sendStream(response, delta, finish_reason) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const choice of [{ delta }, { delta: {}, finish_reason }])
    response.write(`data: ${JSON.stringify(completion("chat.completion.chunk", choice))}\n\n`);
  response.end("data: [DONE]\n\n");
}
