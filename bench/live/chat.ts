// The parts of OpenAI's chat API that the live measure reads, and one way to post to such an API.
import { once } from "node:events";
import { request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";

export interface Message {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_calls?: { function: { name: string; arguments: string } }[];
}

export interface Endpoint {
  /** The API's address, up to but not including `/chat/completions`. */
  url: string;
  model: string;
  key?: string;
}

export const textOf = ({ content }: Message) =>
  Array.isArray(content) ? content.map(({ text = "" }) => text).join("") : (content ?? "");

/** Asks for a completion. `fetch` is not used, because it gives up on an answer that takes five minutes to begin. */
export async function postChat(
  { url, model, key }: Endpoint,
  body: object,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const target = new URL(url);
  target.pathname = target.pathname.replace(/\/?$/, "/chat/completions");
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const request = (target.protocol === "https:" ? https : http)(target, { method: "POST", headers, signal });
  // Once the answer has begun, its own stream reports a broken connection.
  request.on("error", () => {}).end(JSON.stringify({ ...body, model }));
  const [response] = await once(request, "response");
  return response;
}

/** Resolves to the text of a whole answer. Rejects if the server answers with an error. */
export async function complete(endpoint: Endpoint, body: object, signal: AbortSignal): Promise<string> {
  const response = await postChat(endpoint, body, signal);
  const answer = Buffer.concat(await response.toArray()).toString();
  if (response.statusCode !== 200)
    throw new Error(`${endpoint.model} answered ${response.statusCode}: ${answer.slice(0, 500)}`);
  return textOf(JSON.parse(answer).choices[0].message);
}
