// Who may call the gateway, and who has lately: credentials, dashboard logins and the roster.
import type { Logins } from "../../../core/ports/logins.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { type CredentialRegistry, createCredentialRegistry } from "./credentials.ts";
import { createLogins, type LoginHandlers } from "./logins.ts";
import { createRoster, type Roster } from "./roster.ts";

export interface Principals {
  credentials: CredentialRegistry;
  logins: Logins;
  roster: Roster;
  handlers: Roster["handlers"] & LoginHandlers;
}

/** `baseUrl` gives the address at which a browser can reach the gateway. */
export function createPrincipals(context: GatewayContext, baseUrl: () => string): Principals {
  const roster = createRoster(context);
  const { logins, handlers } = createLogins(context, baseUrl);
  const credentials = createCredentialRegistry(context);
  return { credentials, logins, roster, handlers: { ...roster.handlers, ...handlers } };
}
