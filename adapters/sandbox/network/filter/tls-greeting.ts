import { Duplex } from "node:stream";
import { createSecureContext, type SecureContext, TLSSocket } from "node:tls";

let secureContext: SecureContext | undefined;

/**
 * Returns the server name (SNI) in a client's first TLS message, or undefined if it has none or is not whole.
 * The message is shown to a TLS server that has no certificate, so that OpenSSL does the parsing.
 */
export function serverNameIn(greeting: Buffer): Promise<string | undefined> {
  secureContext ??= createSecureContext({ ca: [] });
  const wire = new Duplex({ read() {}, write: (_bytes, _encoding, done) => done() });
  return new Promise((resolve) => {
    const finish = (name?: string) => {
      resolve(name);
      setImmediate(() => server.destroy());
    };
    const server = new TLSSocket(wire, { isServer: true, secureContext, SNICallback: (name) => finish(name) });
    for (const event of ["error", "end", "close"]) server.on(event, () => finish());
    server.resume();
    wire.push(greeting);
    wire.push(null);
  });
}
