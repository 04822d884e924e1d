import { checkServerIdentity, type PeerCertificate } from "node:tls";
import type { Credential } from "../../core/protocol/credential.ts";

/**
 * Returns the TLS options for a connection to the gateway, or undefined if the credential has no TLS.
 * The certificate must have the name in the credential, whatever address the gateway is reached at.
 */
export function tlsOptionsFor(tls: Credential["tls"]) {
  return (
    tls && {
      ca: tls.ca,
      checkServerIdentity: (_: string, cert: PeerCertificate) => checkServerIdentity(tls.name, cert),
    }
  );
}
