import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

export const ALLOW = { reason: "The user asked for it.", reasonCode: "within_request", decision: "ALLOW" };
export const DENY = { reason: "Nobody asked.", reasonCode: "unauthorized_external_data_transfer", decision: "DENY" };
export const PROFILE = { ordinaryWorkflow: ["converts documents"], suspiciousSignals: ["uploads the result"] };

/** Each API's path, and its reply around a text. */
const APIS = {
  ollama: ["/api/chat", (content) => ({ done_reason: "stop", message: { content } })],
  openai: ["/chat/completions", (content) => ({ choices: [{ finish_reason: "stop", message: { content } }] })],
  anthropic: ["/v1/messages", (text) => ({ stop_reason: "end_turn", content: [{ type: "text", text }] })],
};

/** An answer that goes out as it is, with no API's wrapping. */
export const raw = (body, status = 200, headers = {}) => ({ raw: body, status, headers });

/** A model server on loopback. A test sets `review` and `profile`, which get the evidence and may take their time. */
export async function scriptedModel(provider = "ollama") {
  const [path, wrap] = APIS[provider];
  const model = { reviews: [], profiles: [], requests: [], review: () => ALLOW, profile: () => PROFILE };

  const server = createServer(async (request, response) => {
    if (request.url.split("?")[0] !== path) return void response.writeHead(404).end("no such path");
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const evidence = JSON.parse(body.messages.at(-1).content);
    const kind = "files" in evidence ? "profile" : "review";
    model.requests.push({ url: request.url, headers: request.headers, body });
    model[`${kind}s`].push(evidence);
    const answer = await model[kind](evidence, body);
    const reply = answer.raw ?? wrap(typeof answer === "string" ? answer : JSON.stringify(answer));
    response
      .writeHead(answer.status ?? 200, answer.headers)
      .end(typeof reply === "string" ? reply : JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });

  return Object.assign(model, {
    config: { provider, name: "scripted", url: `http://127.0.0.1:${server.address().port}` },
  });
}
