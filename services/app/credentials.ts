// Inviting, rotating and revoking. Each comes down to a change of one principal's verifier.
import { fromPublic } from "@nats-io/nkeys";
import { SkillguardError } from "../../core/base/errors.ts";
import { createOneTimeCodes } from "../../core/base/one-time-codes.ts";
import { unknownNameMessage } from "../../core/base/text.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { Clock } from "../../core/ports/clock.ts";
import type { Store } from "../../core/ports/store.ts";
import { REVOKED, type Verifier } from "../../core/protocol/credential.ts";
import type { JoinRequest } from "../../core/protocol/operations/access.ts";
import type { Handlers } from "../../core/protocol/operations/index.ts";
import type { Home } from "../home/layout.ts";

interface Deps {
  home: Home;
  store: Pick<Store, "verifiers">;
  clock: Pick<Clock, "now" | "monotonic">;
  config(): Config;
  /** Where another machine can reach the gateway. */
  baseUrl(): string;
  /** The fingerprint of the gateway's certificate, if it serves TLS. */
  certificatePin: string | undefined;
  /** With no verifier, the home makes new keys. */
  replaceVerifier(id: string, verifier: Verifier | undefined, actor: string): Promise<unknown>;
}

export interface Credentials {
  handlers: Handlers<"credential.invite" | "credential.rotate" | "credential.revoke">;
  /** Redeems an invitation with the joiner's own keys. Resolves to the id of the principal that has joined. */
  join(request: JoinRequest): Promise<string>;
}

/** Whether the joiner has proved that it holds the private key, by signing the invitation's code. */
function isSigned({ code, public_key, signature }: JoinRequest): boolean {
  try {
    return fromPublic(public_key).verify(Buffer.from(code), Buffer.from(signature, "base64"));
  } catch {
    return false;
  }
}

export function createCredentials(deps: Deps): Credentials {
  const { home, store, clock, config, baseUrl, certificatePin, replaceVerifier } = deps;
  const invitations = createOneTimeCodes<{ id: string; by: string; public_key?: string }>(clock.monotonic);

  /**
   * Checks that a principal's credential may be changed, and voids its open invitations, which could undo the change.
   * `leavesHome` means that afterwards the home has no credential file for the principal.
   */
  function beginChange(id: string, { leavesHome }: { leavesHome: boolean }): void {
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

  const keyOf = (id: string) => store.verifiers.get(id)?.public_key;

  const handlers: Credentials["handlers"] = {
    "credential.invite"({ id, duration_sec, base_url }, caller) {
      beginChange(id, { leavesHome: true });
      const code = invitations.issue({ id, by: caller.id, public_key: keyOf(caller.id) }, duration_sec);
      const link = new URL(`/join#${[code, certificatePin].filter(Boolean).join(".")}`, base_url ?? baseUrl());
      return { url: link.href, expires_at: clock.now() + duration_sec };
    },

    async "credential.rotate"({ id }, caller) {
      beginChange(id, { leavesHome: false });
      await replaceVerifier(id, undefined, caller.id);
      return { id, file: home.credential(id) };
    },

    async "credential.revoke"({ id }, caller) {
      beginChange(id, { leavesHome: true });
      await replaceVerifier(id, REVOKED, caller.id);
      return { id };
    },
  };

  return {
    handlers,

    async join(request) {
      const { code, public_key, token_hash } = request;
      const invitation = invitations.redeem(code);
      // An invitation also ends when the credential of the owner who issued it changes.
      if (!invitation || keyOf(invitation.by) !== invitation.public_key)
        throw new SkillguardError("unauthenticated", "this invitation has been used or has expired; ask for another");
      const isTaken = [...store.verifiers.all().values()].some(
        (other) => other.public_key === public_key || other.token_hash === token_hash,
      );
      if (isTaken || !isSigned(request)) throw new SkillguardError("invalid", "the keys must be new, and your own");
      beginChange(invitation.id, { leavesHome: true });
      await replaceVerifier(invitation.id, { public_key, token_hash, status: "joined" }, invitation.by);
      return invitation.id;
    },
  };
}
