// A model on loopback that plays a script of tool calls, in the Responses API that Codex speaks.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { scriptPlayer, textOf } from "./scripted-model.ts";

/** A call's parameters are text for a tool such as `apply_patch`. A name may have a namespace, as in `space.tool`. */
function outputItem([tool, params] = [], id) {
  if (!tool) return { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
  const [name, namespace] = tool.split(".").reverse();
  return typeof params === "string"
    ? { type: "custom_tool_call", call_id: id, name, namespace, input: params }
    : { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(params) };
}

const namesOf = (tools) =>
  tools.flatMap(({ type, name = type, tools: inner }) => inner?.map((tool) => `${name}.${tool.name}`) ?? name);

export async function startCodexModel(scripts) {
  const { nextCall, ...seen } = scriptPlayer(scripts);
  let calls = 0;

  const server = createServer(async (request, response) => {
    if (request.url !== "/v1/responses") return response.writeHead(404).end();
    const { input, tools = [] } = await json(request);
    const step = await nextCall({
      // Codex puts messages of its own in the user's place, and wraps each in a tag.
      opening:
        input
          .filter(({ role }) => role === "user")
          .map(textOf)
          .find((text) => !text.startsWith("<")) ?? "",
      results: input.filter(({ type }) => type?.endsWith("_output")).map(({ output }) => textOf({ content: output })),
      tools: namesOf(tools),
    });
    const id = `call${++calls}`;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: outputItem(step, id) },
      { type: "response.completed", response: { id } },
    ])
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/v1`, stop, ...seen };
}
