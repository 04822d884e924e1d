import { randomUUID } from "node:crypto";
import type { Client, Output } from "../../client/index.ts";
import { digestOfWiring } from "../../core/config/resolve.ts";
import type { AdapterConfig } from "../../core/config/schema.ts";
import type { Briefing } from "../../core/protocol/operations/actuation.ts";

/**
 * The gateway is lost when this many heartbeats in a row have had no answer, over at least this long. Time alone would
 * not do, because it also passes while this process is stalled.
 */
const LOST_AFTER = { beats: 3, ms: 3000 };

/** What a device needs of the gateway, apart from its commands. */
export interface GatewayLink {
  /** Says whether the gateway has stopped answering. */
  isLost(): boolean;
  /** Passes on what each heartbeat's answer says about a device. `askedAt` is by `performance.now()`. */
  onBriefing(device: string, listener: (briefing: Briefing | undefined, askedAt: number) => void): void;
  /** Has heartbeats sent every second, for as long as `isNeeded` says so. */
  pollWhile(isNeeded: () => boolean): void;
  /** Sends a heartbeat now, and resolves when it has been answered or has failed. */
  refresh(): Promise<void>;
}

interface AdapterHeartbeat extends GatewayLink {
  /** Resolves when the gateway answers that a newer run of this adapter has started. */
  superseded: Promise<void>;
  /** Sends one heartbeat. Throws if it gets no answer. */
  beat(client?: Client): Promise<void>;
  /** Says whether any device has asked for a heartbeat every second. */
  isPollNeeded(): boolean;
}

interface HeartbeatListeners {
  /** Takes a command that the gateway wants claimed at once. */
  onWaitingMove(move: NonNullable<Output<"adapter.heartbeat">["safety_moves"]>[number]): void;
  /** Called when the gateway answers again, after it was lost. */
  onReturn(): void;
}

/** Tells the gateway that this run of the adapter is alive, how old it is, and which config it has. */
export function createHeartbeat(
  config: AdapterConfig,
  gateway: () => Client,
  { onWaitingMove, onReturn }: HeartbeatListeners,
): AdapterHeartbeat {
  const run = { instance: randomUUID(), digest: digestOfWiring(config) };
  const startedAt = performance.now();
  const listeners: ((briefings: Briefing[], askedAt: number) => void)[] = [];
  const reasonsToPoll: (() => boolean)[] = [];
  let unanswered: { beats: number; since: number } | undefined;
  let markSuperseded = () => {};

  const isLost = () =>
    unanswered !== undefined &&
    unanswered.beats >= LOST_AFTER.beats &&
    performance.now() - unanswered.since >= LOST_AFTER.ms;

  async function beat(client?: Client): Promise<void> {
    const askedAt = performance.now();
    unanswered = { beats: (unanswered?.beats ?? 0) + 1, since: unanswered?.since ?? askedAt };
    const uptime_sec = (askedAt - startedAt) / 1000;
    const answer = await (client ?? gateway()).call("adapter.heartbeat", { ...run, uptime_sec });
    const wasLost = isLost();
    unanswered = undefined;

    const { superseded, safety_moves = [], briefings } = answer;
    if (superseded) markSuperseded();
    if (briefings) for (const listener of listeners) listener(briefings, askedAt);
    if (wasLost) onReturn();
    safety_moves.forEach(onWaitingMove);
  }

  return {
    beat,
    isLost,
    superseded: new Promise<void>((resolve) => {
      markSuperseded = resolve;
    }),
    // A heartbeat that fails needs no handling, because another follows.
    refresh: () => beat().catch(() => {}),
    pollWhile: (isNeeded) => void reasonsToPoll.push(isNeeded),
    isPollNeeded: () => reasonsToPoll.some((isNeeded) => isNeeded()),

    onBriefing(id, listener) {
      listeners.push((briefings, askedAt) =>
        listener(
          briefings.find(({ device }) => device === id),
          askedAt,
        ),
      );
    },
  };
}
