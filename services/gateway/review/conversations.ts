// Keeps track of who has asked for what, in each conversation of each host.
import { clip } from "../../../core/base/text.ts";
import { HOUR, type Seconds } from "../../../core/base/time.ts";
import type { ToolCall } from "../../../core/effects/tools/index.ts";
import { findTool } from "../../../core/hosts/index.ts";
import type { CallHistory } from "../../../core/ports/reviewer.ts";
import type { Conversation } from "../../../core/ports/store.ts";
import type { Parsed } from "../../../core/protocol/operations/index.ts";
import { flaggedInEither, inherit, NO_HISTORY, withRequest, withSubagent } from "../../../core/review/history.ts";
import type { Authority } from "../../../core/review/prompts.ts";
import type { GatewayContext } from "../runtime/context.ts";

/** The parameters in which an agent writes a prompt for a sub-agent or a schedule. */
const PROMPT_KEYS = /^(prompt|message|task|text|content)$/;
const LONGEST_TURN = HOUR;
const MAX_AUTHORED = 200;
/** An agent's prompt that is shorter than this is recognised only if it is the whole turn. */
const MIN_DISTINCTIVE_LENGTH = 20;

const conversationKey = (host: string, session: string) => `${host}:${session}`;

export interface Conversations {
  /** Returns a conversation, or an empty one if nothing is stored. */
  get(host: string, session: string): Conversation;
  /**
   * Returns the requests that a conversation's calls are judged by. A sub-agent's are those of the conversation that
   * began it.
   */
  authorityOf(host: string, conversation: Conversation): Authority | undefined;
  /**
   * Returns the requests of the host's latest conversation, while its turn lasts.
   * A device command names no conversation, and could not be trusted to, so it is taken to belong to the latest.
   */
  currentAuthority(host: string): Authority | undefined;
  /** Starts a turn and records its request. Returns true if the text was the agent's own, and so is no request. */
  beginTurn(host: string, turn: Parsed<"review.turn">): boolean;
  endTurn(host: string, session: string): void;
  /** Makes this conversation the host's latest. */
  noteActive(host: string, session: string): void;
  addSkill(host: string, session: string, folder: string): void;
  addSubagent(host: string, session: string, id: string): void;
  /** Call this inside the review's transaction. */
  setHistory(host: string, session: string, history: CallHistory): void;
  /** Remembers any prompt that the call writes for a later turn. Call this inside the review's transaction. */
  noteAuthored(host: string, call: ToolCall): void;
}

export function createConversations({
  store,
  journal,
  clock,
  config,
}: Pick<GatewayContext, "store" | "journal" | "clock" | "config">): Conversations {
  const stored = (host: string, session: string): Conversation =>
    store.conversations.get(conversationKey(host, session)) ?? {
      scheduled: false,
      history: NO_HISTORY,
      namedSkills: [],
      at: 0,
    };

  // A poisoned sub-agent can pass its orders on in its report. So all the agents of one user's conversation share their
  // flagged Skills, through the root.
  function get(host: string, session: string): Conversation {
    const own = stored(host, session);
    if (own.root === undefined) return own;
    const flagged = flaggedInEither(own.history, stored(host, own.root).history);
    return { ...own, history: { ...own.history, flagged } };
  }

  function update(host: string, session: string, change: Partial<Conversation>): void {
    store.conversations.put(conversationKey(host, session), { ...get(host, session), ...change, at: clock.now() });
  }

  /**
   * Finds a prompt in the text that the agent itself wrote. Some hosts hand such prompts back as if a person had typed
   * them.
   */
  function authoredIn(host: string, text: string) {
    return store.authored
      .get(host)
      ?.filter(({ until = Infinity }) => clock.now() < until)
      .find(({ prompt }) => (prompt.length < MIN_DISTINCTIVE_LENGTH ? text.trim() === prompt : text.includes(prompt)));
  }

  function authorityOf(host: string, { scheduled, authority, root }: Conversation): Authority | undefined {
    const standing = config().principals.get(host)?.standing_authority;
    if (scheduled) return standing === undefined ? undefined : { requests: [standing], omitted: 0 };
    return root === undefined ? authority : get(host, root).authority;
  }

  /** By conversation: when its turn began, on the monotonic clock, until the turn ends. */
  const turns = new Map<string, Seconds>();
  /** By host: the conversation that it last spoke for. */
  const latest = new Map<string, string>();

  return {
    get,
    authorityOf,
    endTurn: (host, session) => void turns.delete(conversationKey(host, session)),
    noteActive: (host, session) => void latest.set(host, session),

    currentAuthority(host) {
      const session = latest.get(host) ?? "";
      const age = clock.monotonic() - (turns.get(conversationKey(host, session)) ?? -Infinity);
      return age < LONGEST_TURN ? authorityOf(host, get(host, session)) : undefined;
    },

    beginTurn(host, turn) {
      const { session } = turn;
      for (const [key, began] of turns) if (clock.monotonic() - began >= LONGEST_TURN) turns.delete(key);
      turns.set(conversationKey(host, session), clock.monotonic());
      latest.set(host, session);
      const authored = turn.origin === "user" ? authoredIn(host, turn.text) : undefined;
      // Something as short as "stop" may be the user's after all, so it must not leave the request before it in force.
      const suspends = authored && (authored.until === undefined || authored.prompt.length < MIN_DISTINCTIVE_LENGTH);
      // The write is synced, so that a power cut cannot lose a narrower request and leave a wider one in force.
      journal.write("synced", () => {
        if (turn.origin === "schedule" || suspends) update(host, session, { scheduled: true });
        else if (turn.origin === "subagent") {
          const { root = turn.parent, scheduled, history, namedSkills } = get(host, turn.parent);
          update(host, session, {
            root,
            scheduled,
            namedSkills,
            history: inherit(get(host, session).history, history),
          });
          update(host, turn.parent, { history: withSubagent(history, session) });
        } else if (!authored && turn.text.trim() !== "") {
          update(host, session, { scheduled: false, authority: withRequest(get(host, session).authority, turn.text) });
          journal.record({ kind: "request", actor: host, session, text: clip(turn.text, 2000) });
        }
      });
      return authored !== undefined;
    },

    addSkill(host, session, folder) {
      // The Skill's permissions narrow the conversation, so a power cut must not lose it.
      journal.write("synced", () =>
        update(host, session, { namedSkills: [...new Set([...get(host, session).namedSkills, folder])].slice(-32) }),
      );
    },

    addSubagent(host, session, id) {
      journal.write("lazy", () => update(host, session, { history: withSubagent(get(host, session).history, id) }));
    },

    setHistory(host, session, history) {
      const { root } = stored(host, session);
      const { flagged = [] } = history;
      if (root !== undefined) update(host, root, { history: { ...stored(host, root).history, flagged } });
      update(host, session, { history });
    },

    noteAuthored(host, { tool, params }) {
      const action = findTool(tool, undefined);
      const isSchedule = action?.kind === "schedule";
      // With these tools, an agent writes the prompt of a later turn.
      if (!isSchedule && action?.kind !== "delegate" && !(action?.kind === "message" && action.agent)) return;
      const authored = store.authored.get(host) ?? [];
      JSON.stringify(params, (key, value) => {
        if (typeof value === "string" && PROMPT_KEYS.test(key))
          authored.push({ prompt: value.trim().slice(0, 300), until: isSchedule ? undefined : clock.now() + HOUR });
        return value;
      });
      // A schedule may fire months from now, so it is not pushed out by the prompts of passing sub-agents.
      const kept = [true, false].flatMap((lasts) =>
        authored.filter(({ until }) => (until === undefined) === lasts).slice(-MAX_AUTHORED),
      );
      store.authored.put(host, kept);
    },
  };
}
