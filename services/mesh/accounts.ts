import { type Config, inboxesOf } from "../../core/config/resolve.ts";
import type { Verifier } from "../../core/protocol/credential.ts";
import { callSubject, INBOX_CONSUMER, inboxStream, JETSTREAM_PREFIX } from "../../core/protocol/subjects.ts";

/** In capitals, so that no principal's account can have this name. */
const GATEWAY_ACCOUNT = "SKILLGUARD";

/** A principal's calls as they reach the gateway. They name its key, so a server with stale accounts revives none. */
export const provenSubject = (id: string, publicKey: string) => `sg.from.${id}.${publicKey}.>`;

/** A subject of the gateway's account that one principal may use, and its name on that principal's side. */
interface Service {
  subject: string;
  to?: string;
  response_type?: "stream";
}

function servicesOfInbox(id: string): Service[] {
  const consumer = `${inboxStream(id)}.${INBOX_CONSUMER}`;
  const api = (call: string) => ({
    subject: `$JS.API.${call}.${consumer}`,
    to: `${JETSTREAM_PREFIX}.${call}.${consumer}`,
  });
  return [
    api("CONSUMER.INFO"),
    { ...api("CONSUMER.MSG.NEXT"), response_type: "stream" },
    // Acks have a short form and, in newer servers, a long one. Neither pattern can match another inbox's ack.
    { subject: `$JS.ACK.${consumer}.*.*.*.*.*` },
    { subject: `$JS.ACK.*.*.${consumer}.*.*.*.*.>` },
  ];
}

/**
 * NATS does not check reply subjects, so permissions within one account would let a client aim the server's
 * replies at another's inbox. Each principal gets its own account, where such a reply has nowhere to go.
 */
export function accountsFor(config: Config, verifiers: ReadonlyMap<string, Verifier>, gatewayKey: string) {
  const principals = [...verifiers]
    .filter(([, { status }]) => status !== "revoked")
    .map(([id, { public_key }]) => {
      const calls = { subject: provenSubject(id, public_key), to: callSubject(id, ">") };
      const services: Service[] = [calls, ...inboxesOf(config, id).flatMap(servicesOfInbox)];
      return { account: `P_${id}`, nkey: public_key, services };
    });

  const exports = principals.flatMap(({ account, services }) =>
    services.map(({ subject, response_type }) => ({ service: subject, response_type, accounts: [account] })),
  );
  const accounts = principals.map(({ account, nkey, services }) => [
    account,
    {
      // The account is the wall. These permissions only turn silence into a clear error.
      users: [{ nkey, permissions: { publish: { allow: services.map(({ subject, to }) => to ?? subject) } } }],
      imports: services.map(({ subject, to }) => ({ service: { account: GATEWAY_ACCOUNT, subject }, to })),
    },
  ]);
  return {
    [GATEWAY_ACCOUNT]: { jetstream: "enabled", users: [{ nkey: gatewayKey }], exports },
    ...Object.fromEntries(accounts),
  };
}
