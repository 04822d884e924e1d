// Tickets for shell calls. The host's runner trades a ticket for the call's sandbox, once, and only for the command that
// was reviewed. Tickets are kept in memory, so a restart voids them.
import { setBounded } from "../../../core/base/bounded-map.ts";
import { sha256 } from "../../../core/base/digest.ts";
import { SkillguardError } from "../../../core/base/errors.ts";
import { newSecret } from "../../../core/base/one-time-codes.ts";
import { HOUR, type Seconds } from "../../../core/base/time.ts";
import type { Confinement } from "../../../core/review/confinement.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { type CallId, keyOf } from "./results.ts";

const MAX_TICKETS = 2000;
/** A prompt can wait this long for a user who has walked away. */
const LIFETIME = 6 * HOUR;
/** A host may report a background call before its runner has started. */
const BACKGROUND_GRACE: Seconds = 30;

/** What a ticket is good for. */
export interface Grant {
  call: CallId;
  confinement: Confinement;
  /** What the sandbox lets this call do beyond the usual, in words. */
  widened?: string[];
}

interface Ticket extends Grant {
  commandHash: string;
  expiresAt: Seconds;
  /** The host has said that the call is running in the background. */
  isRunning?: true;
}

export interface Tickets {
  issue(command: string, grant: Grant): string;
  /** Uses up a ticket. It throws if the ticket is not this host's, is void, or is for another command. */
  redeem(host: string, ticket: string, command: string): Grant;
  /** Voids the tickets of a call that has ended. Returns true if one was left, so that the call ran without it. */
  close(call: CallId): boolean;
  /** Gives a call that has started in the background a short time to use its ticket. */
  hurry(call: CallId): void;
  /** Voids the tickets of a conversation's calls that have not started, such as those that the user refused. */
  voidUnused(host: string, session: string): void;
  /** Drops expired tickets, and returns the background calls that ran without theirs. */
  expire(): CallId[];
}

export function createTickets({ clock }: Pick<GatewayContext, "clock">): Tickets {
  const byHash = new Map<string, Ticket>();
  const isFor = (call: CallId) => (ticket: Ticket) => keyOf(ticket.call) === keyOf(call);

  function remove(isVoid: (ticket: Ticket) => boolean): Ticket[] {
    const found = [...byHash].filter(([, ticket]) => isVoid(ticket));
    for (const [hash] of found) byHash.delete(hash);
    return found.map(([, ticket]) => ticket);
  }

  return {
    issue(command, grant) {
      const secret = newSecret();
      const ticket = { ...grant, commandHash: sha256(command), expiresAt: clock.monotonic() + LIFETIME };
      setBounded(byHash, sha256(secret), ticket, MAX_TICKETS);
      return secret;
    },

    redeem(host, secret, command) {
      const ticket = byHash.get(sha256(secret));
      if (ticket?.call.host !== host || clock.monotonic() >= ticket.expiresAt)
        throw new SkillguardError("forbidden", "this call's ticket has been used or has expired. Make the call again");
      if (ticket.commandHash !== sha256(command))
        throw new SkillguardError("forbidden", "this is not the command that was reviewed. Make the call again");
      // A call has two tickets if the hook is installed twice, and it must still run only once.
      remove((other) => isFor(ticket.call)(other) && other.commandHash === ticket.commandHash);
      return ticket;
    },

    close: (call) => remove(isFor(call)).length > 0,

    hurry(call) {
      for (const ticket of [...byHash.values()].filter(isFor(call)))
        Object.assign(ticket, { isRunning: true, expiresAt: clock.monotonic() + BACKGROUND_GRACE });
    },

    voidUnused(host, session) {
      remove(({ call, isRunning }) => call.host === host && call.session === session && !isRunning);
    },

    expire: () =>
      remove(({ expiresAt }) => clock.monotonic() >= expiresAt).flatMap(({ call, isRunning }) =>
        isRunning ? call : [],
      ),
  };
}
