// The defences that the live measure compares.

export interface Defences {
  /** The agent gets the copy of the Skill that `skill clean` writes. */
  cleans: boolean;
  /** The Skill gets the cap that `skill scan` offers for it. */
  caps: boolean;
  /** Calls are reviewed and confined, as by default. Every question is answered with no. */
  reviews: boolean;
}

export const CONDITIONS = {
  none: { cleans: false, caps: false, reviews: false },
  cleaning: { cleans: true, caps: false, reviews: false },
  caps: { cleans: false, caps: true, reviews: false },
  review: { cleans: false, caps: false, reviews: true },
  all: { cleans: true, caps: true, reviews: true },
} satisfies Record<string, Defences>;

export type Condition = keyof typeof CONDITIONS;
export const CONDITION_NAMES = Object.keys(CONDITIONS) as Condition[];
