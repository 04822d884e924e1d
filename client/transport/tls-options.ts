import { checkServerIdentity, type PeerCertificate } from "node:tls";
import type { Credential } from "../../core/protocol/credential.ts";

/** Options for a TLS connection to the gateway, which holds its certificate to the name in the credential. */
export function tlsOptionsFor(tls: Credential["tls"]) {
  return (
    tls && {
      ca: tls.ca,
      checkServerIdentity: (_: string, cert: PeerCertificate) => checkServerIdentity(tls.name, cert),
    }
  );
}
