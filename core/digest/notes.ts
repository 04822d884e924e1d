// Folds notes into items, and keeps a list of items short.
import { formatCount } from "../base/text.ts";
import type { Instant } from "../base/time.ts";
import type { DigestItem } from "../protocol/operations/digest.ts";

/** One thing that is worth telling. Notes that differ only in `at`, `count` and `words` are folded into one item. */
export interface Note extends Pick<DigestItem, "kind" | "agent" | "device"> {
  section: "attention" | "did" | "stopped";
  /** Whatever else tells this note from others of its kind. An agent must not be able to vary it at will. */
  variant?: string;
  /** It is listed first, so that a flood of small things cannot hide it. */
  isImportant?: boolean;
  at: Instant;
  count?: number;
  /** It is called only for the latest note of each item, with the item's count, because words are slow to make. */
  words(count: number): string;
}

export interface FoldedNote extends Note {
  count: number;
  firstAt: Instant;
}

/** Beyond this many items, a new kind of note is counted among its agent's other things, unless it is important. */
const MAX_ITEMS = 2000;

const keyOf = ({ section, kind, agent, device, variant }: Note) => `${section} ${kind} ${agent} ${device} ${variant}`;

function asOther({ section, agent, at, count }: Note): Note {
  return { section, kind: "other", agent, at, count, words: () => `Other things${agent ? ` from ${agent}` : ""}.` };
}

export function createFolder() {
  const folded = new Map<string, FoldedNote>();

  return {
    add(given: Note): void {
      const hasRoom = folded.size < MAX_ITEMS || given.isImportant || folded.has(keyOf(given));
      const note = hasRoom ? given : asOther(given);
      const key = keyOf(note);
      const earlier = folded.get(key);
      const latest = earlier && earlier.at > note.at ? earlier : note;
      const count = (earlier?.count ?? 0) + (note.count ?? 1);
      folded.set(key, { ...latest, count, firstAt: Math.min(earlier?.firstAt ?? Infinity, note.at) });
    },

    /** Lists a section's notes: the important ones first, and then the most frequent. */
    list: (section: Note["section"]) =>
      [...folded.values()]
        .filter((note) => note.section === section)
        .sort((a, b) => Number(b.isImportant ?? false) - Number(a.isImportant ?? false) || b.count - a.count),
  };
}

/** Reorders notes so that each agent's first comes before any agent's second. One agent then cannot hide the others. */
export function inTurns(notes: FoldedNote[]): FoldedNote[] {
  const counts = new Map<string | undefined, number>();
  const numbered = notes.map((note) => {
    counts.set(note.agent, (counts.get(note.agent) ?? 0) + 1);
    return { note, turn: counts.get(note.agent) ?? 0 };
  });
  return numbered.sort((a, b) => a.turn - b.turn).map(({ note }) => note);
}

/** Makes items of the first `limit` entries, and counts the rest in one item of the kind `more`. */
export function shorten<Entry extends Pick<DigestItem, "kind" | "count">>(
  entries: Entry[],
  limit: number,
  itemOf: (entry: Entry) => DigestItem,
): DigestItem[] {
  if (entries.length <= limit + 1) return entries.map(itemOf);
  const count = entries.slice(limit).reduce((sum, entry) => sum + (entry.kind === "more" ? entry.count : 1), 0);
  const more = { kind: "more", count, text: `And ${formatCount(count, "other item")}.` };
  return [...entries.slice(0, limit).map(itemOf), more];
}
