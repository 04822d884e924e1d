import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connect as secure } from "node:tls";
import { codeOf, messageOf } from "../../../core/base/errors.ts";
import { readConfigured } from "./context.ts";
import { type Attempt, Misconfigured, unlessAborted } from "./stay-connected.ts";

const CONNECT_MS = 10_000;
const PORTS: Record<string, number> = { mqtt: 1883, mqtts: 8883, http: 80, https: 443, ws: 80, wss: 443 };

export interface Endpoint {
  url: string;
  ca_file?: string;
  cert_file?: string;
  key_file?: string;
}

/** Waits for one step of connecting, and aborts the attempt if the peer takes too long. */
export async function withConnectTimeout<T>(
  attempt: Attempt,
  step: Promise<T>,
  reason = "it did not answer",
): Promise<T> {
  const timer = setTimeout(() => attempt.abort(new Error(reason)), CONNECT_MS);
  return unlessAborted(attempt, step).finally(() => clearTimeout(timer));
}

/** Opens a socket, with TLS if the URL asks for it. The socket closes when the attempt is aborted. */
export async function dial(attempt: Attempt, endpoint: Endpoint, dir: string): Promise<Socket> {
  const url = new URL(endpoint.url);
  const scheme = url.protocol.slice(0, -1);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const [ca, cert, key] = [endpoint.ca_file, endpoint.cert_file, endpoint.key_file].map((file) =>
    readConfigured(dir, file),
  );
  attempt.signal.throwIfAborted();

  const port = Number(url.port) || (PORTS[scheme] ?? 0);
  const plain = connect({ host, port, noDelay: true });
  // Reset the socket. After an ordinary close, the kernel would go on trying to deliver a command that we have given up.
  attempt.signal.addEventListener("abort", () =>
    plain.connecting || plain.destroyed || plain.writableEnded ? plain.destroy() : plain.resetAndDestroy(),
  );
  /** Says what to check if the connection breaks now. Peers hang up without a word when they disagree about TLS. */
  let advice: () => string | undefined = () => undefined;
  function fail(error: Error): void {
    const next = advice();
    attempt.abort(next ? new Error(`${codeOf(error) ?? messageOf(error)}; ${next}`, { cause: error }) : error);
  }
  plain.on("error", fail);
  plain.on("close", () => fail(new Error("it closed the connection")));
  await withConnectTimeout(attempt, once(plain, "connect"));
  if (!["mqtts", "https", "wss"].includes(scheme)) {
    advice = () => (plain.bytesRead === 0 ? `if port ${port} uses TLS, start the URL with ${scheme}s://` : undefined);
    return plain;
  }

  advice = () => `the TLS handshake failed; if port ${port} has no TLS, start the URL with ${scheme.slice(0, -1)}://`;
  const secured = secure({ socket: plain, host, servername: isIP(host) ? undefined : host, ca, cert, key });
  secured.on("error", (error) => {
    const isCertificate = /CERT|VERIFY/.test(String(codeOf(error)));
    if (isCertificate) attempt.abort(new Misconfigured(`TLS failed: ${messageOf(error)}; check ca_file`));
    else fail(error);
  });
  await withConnectTimeout(attempt, once(secured, "secureConnect"), `it did not answer; ${advice()}`);
  advice = () => undefined;
  return secured;
}
