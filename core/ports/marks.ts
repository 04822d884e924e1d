import type { StorePosition } from "./store.ts";

/** A change that was in force, but not in the store: an owner's withdrawal of authority, or a fact's new value. */
export interface UnsavedChange {
  operation: string;
  actor: string;
  /** The lease, principal, Skill or fact that it names, or else empty. */
  subject: string;
}

/** What a home remembers about its store, outside the store. Setting a mark never throws, and works on a full disk. */
export interface Marks {
  /** The store's position after its last synced transaction. A store that is behind this has gone back in time. */
  position(): StorePosition | undefined;
  setPosition(position: StorePosition): void;
  unsaved(): UnsavedChange[];
  /** Adding the same change again does nothing, unless the first attempt failed. */
  addUnsaved(change: UnsavedChange): void;
  clearUnsaved(): void;
}
