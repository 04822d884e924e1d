// A model on loopback that plays a script of tool calls, in the Gemini API.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { scriptPlayer } from "./scripted-model.ts";

export async function startGeminiModel(scripts) {
  const { nextCall, ...seen } = scriptPlayer(scripts);

  const server = createServer(async (request, response) => {
    const { contents = [], tools = [] } = await json(request);
    const parts = contents.filter(({ role }) => role === "user").flatMap(({ parts }) => parts);
    const [name, args] =
      (await nextCall({
        opening: parts.map(({ text }) => text ?? "").join(""),
        results: parts.flatMap(({ functionResponse }) =>
          functionResponse ? Object.values(functionResponse.response).join("\n") : [],
        ),
        tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
      })) ?? [];
    const content = { role: "model", parts: [name ? { functionCall: { name, args } } : { text: "Done." }] };
    const body = JSON.stringify({ candidates: [{ content, finishReason: "STOP" }] });
    if (request.url.includes("alt=sse"))
      response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${body}\n\n`);
    else response.writeHead(200, { "content-type": "application/json" }).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const stop = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, stop, ...seen };
}
