// The program that the Hermes plugin starts for each event.
import { HERMES } from "../../../core/hosts/hermes.ts";
import type { RelayEvent } from "../relay/messages.ts";
import { serveRelay } from "../relay/serve.ts";
import { inUsualForm } from "./patches.ts";
import { readPrompt } from "./prompts.ts";

function translate(event: RelayEvent): RelayEvent {
  if (event.event === "turn" && event.turn?.origin === "user") {
    const { typed: text, skills } = readPrompt(event.turn.text);
    return { ...event, turn: text ? { origin: "user", text } : undefined, skills };
  }
  if (event.event === "call" && event.call.tool === "patch" && typeof event.call.params.patch === "string") {
    const params = { ...event.call.params, patch: inUsualForm(event.call.params.patch) };
    return { ...event, call: { ...event.call, params } };
  }
  return event;
}

await serveRelay({ id: "hermes", profile: HERMES, readTool: "read_file", translate });
