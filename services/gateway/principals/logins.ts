// Browsers that are signed in to the dashboard.
// A login takes two secrets. Cookies go to every port of a machine, where an agent may be listening, so the cookie opens
// only the page. Operations also need a key that the page keeps in its own origin's storage.
import { sha256 } from "../../../core/base/digest.ts";
import { createOneTimeCodes, newSecret } from "../../../core/base/one-time-codes.ts";
import { DAY, MINUTE } from "../../../core/base/time.ts";
import type { Logins } from "../../../core/ports/logins.ts";
import type { Caller } from "../../../core/protocol/names.ts";
import type { Handlers } from "../../../core/protocol/operations/index.ts";
import type { GatewayContext } from "../runtime/context.ts";

const LINK_LASTS = 5 * MINUTE;
const LOGIN_LASTS = 30 * DAY;

export function createLogins(
  { store, journal, clock, config }: GatewayContext,
  baseUrl: () => string,
): { logins: Logins; handlers: Handlers<"login.link" | "login.revoke_all"> } {
  const links = createOneTimeCodes<{ principal: string; public_key?: string }>(clock.monotonic);

  /** A login or a link is valid only while the credential that asked for it is still current. */
  function callerFor(principal: string, public_key: string | undefined): Caller | undefined {
    const role = config().principals.get(principal)?.role;
    const isCurrent = public_key && store.verifiers.get(principal)?.public_key === public_key;
    return isCurrent && (role === "owner" || role === "viewer") ? { id: principal, role } : undefined;
  }

  const handlers: Handlers<"login.link" | "login.revoke_all"> = {
    "login.link"({ base_url = baseUrl() }, { id }) {
      const code = links.issue({ principal: id, public_key: store.verifiers.get(id)?.public_key }, LINK_LASTS);
      return { url: new URL(`/login?code=${code}`, base_url).href, expires_at: clock.now() + LINK_LASTS };
    },

    "login.revoke_all": (_, caller) =>
      journal.writeUrgently("synced", () => {
        const all = [...store.logins.all().keys()];
        for (const hash of all) store.logins.delete(hash);
        links.voidWhere(() => true);
        journal.record({ kind: "signed_out", actor: caller.id, count: all.length });
        return { revoked: all.length };
      }),
  };

  const logins: Logins = {
    begin(code) {
      const { principal = "", public_key } = links.redeem(code) ?? {};
      if (!callerFor(principal, public_key)) return undefined;
      const [cookie, key] = [newSecret(), newSecret()];
      journal.write("synced", () => {
        for (const [hash, { expires_at }] of store.logins.all())
          if (expires_at <= clock.now()) store.logins.delete(hash);
        store.logins.put(sha256(cookie), {
          principal,
          public_key,
          key_hash: sha256(key),
          expires_at: clock.now() + LOGIN_LASTS,
        });
        journal.record({ kind: "signed_in", actor: principal });
      });
      return { cookie, key, lifetime: LOGIN_LASTS };
    },

    find(cookie) {
      const login = store.logins.get(sha256(cookie));
      const caller = login && clock.now() < login.expires_at ? callerFor(login.principal, login.public_key) : undefined;
      return caller && { caller, hasKey: (key) => sha256(key) === login?.key_hash };
    },

    end(cookie, caller) {
      journal.write("synced", () => {
        store.logins.delete(sha256(cookie));
        journal.record({ kind: "signed_out", actor: caller.id, count: 1 });
      });
    },
  };

  return { logins, handlers };
}
