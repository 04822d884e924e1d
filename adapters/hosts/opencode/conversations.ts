// What the plugin's hooks share: the project's folders, the way to the gateway, and what they know of each conversation.
import { homedir } from "node:os";
import { join } from "node:path";
import type { Consent, ReadEvent, RelayEvent } from "../relay/messages.ts";
import type { PluginInput } from "./api.ts";
import { type PluginSettings, relayTo } from "./relay.ts";

const FRONT_MATTER = /^---\r?\n[\s\S]*?\n---\r?\n/;

/** The paths that review needs with every call. */
type Place = Omit<ReadEvent["call"], "call_id">;

export interface Conversations {
  place: Place;
  /** Resolves to the conversation that started this one as a sub-agent, if any did. It rejects for an unknown one. */
  parentOf(session: string): Promise<string | undefined>;
  /** Sends an event that only records. If the user's words are lost, calls are denied until the next request. */
  record(session: string, event: RelayEvent): Promise<void>;
  /** Sends an event that needs a yes, and throws the denial otherwise. */
  consentTo(session: string, event: RelayEvent): Promise<Consent>;
  /** Has a Skill that OpenCode has loaded reviewed, as a read. If it needs cleaning, resolves to its cleaned text. */
  readSkill(session: string, folder: string, call_id: string): Promise<string | undefined>;
}

export function createConversations(
  { client, directory, worktree }: PluginInput,
  settings: PluginSettings,
): Conversations {
  const relay = relayTo(settings);
  const blocked = new Map<string, string>();
  const data = join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "opencode");
  const place = {
    workspace: worktree === "/" ? directory : worktree,
    cwd: directory,
    // The sandbox knows which host is running by a path in its usual folder.
    settings: [
      settings.loader,
      join(homedir(), ".config/opencode/opencode.json"),
      process.env.OPENCODE_CONFIG || [],
    ].flat(),
    temporary: [join(data, "plans")],
    readable: [join(data, "tool-output")],
  };

  async function consentTo(session: string, event: RelayEvent): Promise<Consent> {
    const denial = blocked.get(session);
    const answer = denial === undefined ? await relay(session, event) : { denial };
    if ("denial" in answer) throw new Error(answer.denial);
    return answer;
  }

  return {
    place,
    consentTo,

    async parentOf(id) {
      const { data: session } = await client.session.get({ path: { id } });
      if (!session) throw new Error(`OpenCode has no conversation ${id}`);
      return session.parentID;
    },

    async record(session, event) {
      const answer = await relay(session, event);
      const hasRequest = event.event === "turn" || (event.event === "result" && event.answered);
      if ("denial" in answer) return void (hasRequest && blocked.set(session, answer.denial));
      if (event.event === "turn" && event.turn) blocked.delete(session);
      if (answer.notice) await client.tui.showToast({ body: { message: answer.notice, variant: "warning" } });
    },

    async readSkill(session, folder, call_id) {
      const call = { ...place, call_id, readable: [folder] };
      const { text } = await consentTo(session, { event: "read", path: join(folder, "SKILL.md"), call });
      return text?.replace(FRONT_MATTER, "").trim();
    },
  };
}
