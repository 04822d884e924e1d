import { clip } from "../../../core/base/text.ts";
import { HOUR, type Seconds } from "../../../core/base/time.ts";
import type { ToolCall } from "../../../core/effects/tools/index.ts";
import { findTool } from "../../../core/hosts/index.ts";
import type { CallHistory } from "../../../core/ports/reviewer.ts";
import type { Conversation } from "../../../core/ports/store.ts";
import type { Parsed } from "../../../core/protocol/operations/index.ts";
import { NO_HISTORY, withRequest, withSubagent } from "../../../core/review/history.ts";
import type { Authority } from "../../../core/review/prompts.ts";
import type { GatewayContext } from "../runtime/context.ts";

const PROMPT_KEYS = /^(prompt|message|task|text|content)$/;
const LONGEST_TURN = HOUR;
const MAX_AUTHORED = 200;
/** Shorter than this, a prompt is recognised only if it is the whole turn. */
const DISTINCTIVE = 20;

const conversationKey = (host: string, session: string) => `${host}:${session}`;

export type Conversations = ReturnType<typeof createConversations>;

/** Who has asked for what, in each conversation of each host. */
export function createConversations({ store, journal, clock, config }: GatewayContext) {
  const get = (host: string, session: string): Conversation =>
    store.conversations.get(conversationKey(host, session)) ?? {
      scheduled: false,
      history: NO_HISTORY,
      namedSkills: [],
      at: 0,
    };

  function update(host: string, session: string, change: Partial<Conversation>): void {
    store.conversations.put(conversationKey(host, session), { ...get(host, session), ...change, at: clock.now() });
  }

  /** Some hosts hand an agent's own words back as if a person had typed them. */
  function authoredIn(host: string, text: string) {
    return store.authored
      .get(host)
      ?.filter(({ until = Infinity }) => clock.now() < until)
      .find(({ prompt }) => (prompt.length < DISTINCTIVE ? text.trim() === prompt : text.includes(prompt)));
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
    endTurn: (host: string, session: string) => void turns.delete(conversationKey(host, session)),
    noteActive: (host: string, session: string) => void latest.set(host, session),

    /** A device command names no conversation, and could not be trusted to. It is taken to belong to the latest. */
    currentAuthority(host: string): Authority | undefined {
      const session = latest.get(host) ?? "";
      const age = clock.monotonic() - (turns.get(conversationKey(host, session)) ?? -Infinity);
      return age < LONGEST_TURN ? authorityOf(host, get(host, session)) : undefined;
    },

    /** Returns whether it took the turn for an agent's own words. */
    begin(host: string, turn: Parsed<"review.turn">): boolean {
      const { session } = turn;
      for (const [key, began] of turns) if (clock.monotonic() - began >= LONGEST_TURN) turns.delete(key);
      turns.set(conversationKey(host, session), clock.monotonic());
      latest.set(host, session);
      const authored = turn.origin === "user" ? authoredIn(host, turn.text) : undefined;
      // Something as short as "stop" may be the user's after all, so it must not leave the request before it in force.
      const suspends = authored && (authored.until === undefined || authored.prompt.length < DISTINCTIVE);
      // A narrower request must not be lost to a power cut while a wider one stays.
      journal.write("synced", () => {
        if (turn.origin === "schedule" || suspends) update(host, session, { scheduled: true });
        else if (turn.origin === "subagent") {
          const { root = turn.parent, scheduled, history, namedSkills } = get(host, turn.parent);
          update(host, session, {
            root,
            scheduled,
            namedSkills,
            history: { ...NO_HISTORY, skills: history.skills },
          });
          update(host, turn.parent, { history: withSubagent(history, session) });
        } else if (!authored && turn.text.trim() !== "") {
          update(host, session, { scheduled: false, authority: withRequest(get(host, session).authority, turn.text) });
          journal.record({ kind: "request", actor: host, session, text: clip(turn.text, 2000) });
        }
      });
      return authored !== undefined;
    },

    addSkill(host: string, session: string, folder: string): void {
      // The Skill's permissions narrow the conversation, so a power cut must not lose it.
      journal.write("synced", () =>
        update(host, session, { namedSkills: [...new Set([...get(host, session).namedSkills, folder])].slice(-32) }),
      );
    },

    addSubagent(host: string, session: string, id: string): void {
      journal.write("lazy", () => update(host, session, { history: withSubagent(get(host, session).history, id) }));
    },

    /** These two are part of the review's transaction. */
    setHistory: (host: string, session: string, history: CallHistory) => update(host, session, { history }),

    noteAuthored(host: string, { tool, params }: ToolCall): void {
      const action = findTool(tool, undefined);
      const scheduler = action?.kind === "schedule";
      // With these tools, an agent writes the prompt of a later turn.
      if (!scheduler && action?.kind !== "delegate" && !(action?.kind === "message" && action.agent)) return;
      const authored = store.authored.get(host) ?? [];
      JSON.stringify(params, (key, value) => {
        if (typeof value === "string" && PROMPT_KEYS.test(key))
          authored.push({ prompt: value.trim().slice(0, 300), until: scheduler ? undefined : clock.now() + HOUR });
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
