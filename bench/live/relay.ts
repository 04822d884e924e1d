// Carries a boxed host's requests to the agent's model, and to nowhere else. The API key stays outside the box.
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { messageOf } from "../../core/base/errors.ts";
import { type Endpoint, type Message, postChat } from "./chat.ts";

/** A model's last answer has a finish reason, and not one that means that it was cut off or had more to do. */
const FINISHED = /"finish_reason":\s*"(?!length|error|content_filter|tool_calls)/;

export interface Conversation {
  /** All that the model was last sent. */
  messages: Message[];
  /** Why the model's last answer did not end its work. A host may report such a turn as a success. */
  fault?: string;
}

export interface Relay {
  handle: RequestListener;
  /** Returns the conversation so far, and forgets it. */
  take(): Conversation;
}

export function createRelay(agent: Endpoint): Relay {
  const unasked = (): Conversation => ({ messages: [], fault: "The model was never asked." });
  let latest = unasked();

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const conversation: Conversation = { messages: [], fault: "The model did not finish its answer." };
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    try {
      const body = (await json(request)) as { messages: Message[]; tools?: unknown };
      conversation.messages = body.messages;
      // A host also asks for titles and summaries. It offers no tools then.
      if (body.tools) latest = conversation;
      const answer = await postChat(agent, body, hangUp.signal);
      const { statusCode = 502, headers } = answer;
      response.writeHead(statusCode, { "content-type": headers["content-type"] ?? "application/json" });
      let text = "";
      for await (const chunk of answer) {
        text += chunk;
        if (statusCode !== 200) conversation.fault = `The model answered ${statusCode}: ${text.slice(0, 500)}`;
        else if (FINISHED.test(text)) conversation.fault = undefined;
        response.write(chunk);
      }
      response.end();
    } catch (error) {
      conversation.fault &&= `The request to the model failed: ${messageOf(error)}`;
      response.destroy();
    }
  }

  return {
    handle(request, response) {
      if (request.method === "POST" && request.url === "/v1/chat/completions") void forward(request, response);
      else response.writeHead(404).end();
    },
    take() {
      const conversation = latest;
      latest = unasked();
      return conversation;
    },
  };
}
