import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connect as secure } from "node:tls";
import { codeOf, messageOf } from "../../../core/base/errors.ts";
import { readConfigured } from "./context.ts";
import { during, Misconfigured, type Session } from "./stay-connected.ts";

const CONNECT_MS = 10_000;
const PORTS: Record<string, number> = { mqtt: 1883, mqtts: 8883, http: 80, https: 443, ws: 80, wss: 443 };

export interface Endpoint {
  url: string;
  ca_file?: string;
  cert_file?: string;
  key_file?: string;
}

/** Ends the session if its peer takes too long over a step of connecting. */
export async function promptly<T>(session: Session, step: Promise<T>, reason = "it did not answer"): Promise<T> {
  const timer = setTimeout(() => session.abort(new Error(reason)), CONNECT_MS);
  return during(session, step).finally(() => clearTimeout(timer));
}

/** A socket, with TLS if the URL asks for it, that lives as long as the session. */
export async function dial(session: Session, endpoint: Endpoint, dir: string): Promise<Socket> {
  const url = new URL(endpoint.url);
  const scheme = url.protocol.slice(0, -1);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const [ca, cert, key] = [endpoint.ca_file, endpoint.cert_file, endpoint.key_file].map((file) =>
    readConfigured(dir, file),
  );
  session.signal.throwIfAborted();

  const port = Number(url.port) || (PORTS[scheme] ?? 0);
  const plain = connect({ host, port, noDelay: true });
  // A reset, because after an ordinary close the kernel would go on trying to deliver a command that we have given up.
  session.signal.addEventListener("abort", () =>
    plain.connecting || plain.destroyed || plain.writableEnded ? plain.destroy() : plain.resetAndDestroy(),
  );
  /** Says what to check if the connection breaks now. Peers hang up without a word when they disagree about TLS. */
  let advice: () => string | undefined = () => undefined;
  function fail(error: Error): void {
    const next = advice();
    session.abort(next ? new Error(`${codeOf(error) ?? messageOf(error)}; ${next}`, { cause: error }) : error);
  }
  plain.on("error", fail);
  plain.on("close", () => fail(new Error("it closed the connection")));
  await promptly(session, once(plain, "connect"));
  if (!["mqtts", "https", "wss"].includes(scheme)) {
    advice = () => (plain.bytesRead === 0 ? `if port ${port} uses TLS, start the URL with ${scheme}s://` : undefined);
    return plain;
  }

  advice = () => `the TLS handshake failed; if port ${port} has no TLS, start the URL with ${scheme.slice(0, -1)}://`;
  const secured = secure({ socket: plain, host, servername: isIP(host) ? undefined : host, ca, cert, key });
  secured.on("error", (error) => {
    const isCertificate = /CERT|VERIFY/.test(String(codeOf(error)));
    if (isCertificate) session.abort(new Misconfigured(`TLS failed: ${messageOf(error)}; check ca_file`));
    else fail(error);
  });
  await promptly(session, once(secured, "secureConnect"), `it did not answer; ${advice()}`);
  advice = () => undefined;
  return secured;
}
