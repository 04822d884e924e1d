// Inviting, rotating and revoking. Each comes down to a change of one principal's verifier.
import { fromPublic } from "@nats-io/nkeys";
import { SkillguardError } from "../../core/base/errors.ts";
import { createCodes } from "../../core/base/one-time-codes.ts";
import { unknownNameMessage } from "../../core/base/text.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { Clock } from "../../core/ports/clock.ts";
import type { Store } from "../../core/ports/store.ts";
import { REVOKED, type Verifier } from "../../core/protocol/credential.ts";
import type { Caller } from "../../core/protocol/names.ts";
import type { JoinRequest } from "../../core/protocol/operations/access.ts";
import type { Handlers } from "../../core/protocol/operations/index.ts";
import type { Home } from "../home/layout.ts";

interface Parts {
  home: Home;
  store: Store;
  clock: Clock;
  config(): Config;
  /** Where another host can reach the gateway, and the certificate that it should find there. */
  entrance(): { url: string; pin?: string };
  /** With no verifier, the home makes new keys. */
  replace(id: string, verifier: Verifier | undefined, actor: string): Promise<unknown>;
}

function isSigned({ code, public_key, signature }: JoinRequest): boolean {
  try {
    return fromPublic(public_key).verify(Buffer.from(code), Buffer.from(signature, "base64"));
  } catch {
    return false;
  }
}

export function createCredentials({ home, store, clock, config, entrance, replace }: Parts) {
  const invitations = createCodes<{ id: string; by: string; public_key?: string }>(clock.monotonic);

  /** Whatever is done to a principal's credential, an invitation that is still out must not undo it. */
  function begin(id: string, { leavesHome }: { leavesHome: boolean }): void {
    const { principals, owners, adapters } = config();
    if (!principals.has(id))
      throw new SkillguardError("invalid", unknownNameMessage("principal", id, principals.keys()));
    if (leavesHome && id === owners[0])
      throw new SkillguardError(
        "invalid",
        `this machine's commands act as ${id}, so its credential can only be rotated`,
      );
    if (leavesHome && adapters.get(id)?.remote === false)
      throw new SkillguardError("invalid", `${id} runs inside skillguard up. Give it remote: true first`);
    invitations.voidWhere((invitation) => invitation.id === id);
  }

  const keyOf = (id: Caller["id"]) => store.verifiers.get(id)?.public_key;

  const handlers: Handlers<"credential.invite" | "credential.rotate" | "credential.revoke"> = {
    "credential.invite"({ id, duration_sec, base_url }, caller) {
      begin(id, { leavesHome: true });
      const { url, pin } = entrance();
      const code = invitations.issue({ id, by: caller.id, public_key: keyOf(caller.id) }, duration_sec);
      const link = new URL(`/join#${[code, pin].filter(Boolean).join(".")}`, base_url ?? url);
      return { url: link.href, expires_at: clock.now() + duration_sec };
    },

    async "credential.rotate"({ id }, caller) {
      begin(id, { leavesHome: false });
      await replace(id, undefined, caller.id);
      return { id, file: home.credential(id) };
    },

    async "credential.revoke"({ id }, caller) {
      begin(id, { leavesHome: true });
      await replace(id, REVOKED, caller.id);
      return { id };
    },
  };

  return {
    handlers,

    /** Resolves to the id of the principal that has joined. */
    async join(request: JoinRequest): Promise<string> {
      const { code, public_key, token_hash } = request;
      const invitation = invitations.redeem(code);
      if (!invitation || keyOf(invitation.by) !== invitation.public_key)
        throw new SkillguardError("unauthenticated", "this invitation has been used or has expired; ask for another");
      const isTaken = [...store.verifiers.all().values()].some(
        (other) => other.public_key === public_key || other.token_hash === token_hash,
      );
      if (isTaken || !isSigned(request)) throw new SkillguardError("invalid", "the keys must be new, and your own");
      begin(invitation.id, { leavesHome: true });
      await replace(invitation.id, { public_key, token_hash, status: "joined" }, invitation.by);
      return invitation.id;
    },
  };
}
