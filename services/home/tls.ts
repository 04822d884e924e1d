import { X509Certificate } from "node:crypto";
import { resolve } from "node:path";
import { createSecureContext } from "node:tls";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import type { Config } from "../../core/config/resolve.ts";
import { readText } from "./files.ts";

export interface Tls {
  /** The absolute paths, for the broker. */
  files: { cert_file: string; key_file: string };
  cert: string;
  key: string;
  /** What goes into credentials: the name that clients must expect, and the signer unless it is a public one. */
  trust: { name: string; ca?: string };
  /** The certificate's SHA-256, in hexadecimal. */
  fingerprint: string;
  expires: Instant;
}

/** Reads and checks the certificate and key that the config names, if any. `dir` is where relative paths start. */
export function readTls({ tls }: Pick<Config, "tls">, dir: string): Tls | undefined {
  if (!tls) return undefined;
  const files = { cert_file: resolve(dir, tls.cert_file), key_file: resolve(dir, tls.key_file) };
  const [cert, key] = [readText(files.cert_file), readText(files.key_file)];
  try {
    createSecureContext({ cert, key });
    const leaf = new X509Certificate(cert);
    const [, name] = /(?:DNS|IP Address):([^,]+)/.exec(leaf.subjectAltName ?? "") ?? [];
    if (!name) throw new Error("it has no subject alternative name");
    const selfSigned = () => (leaf.verify(leaf.publicKey) ? cert : undefined);
    const ca = tls.ca_file ? readText(resolve(dir, tls.ca_file)) : selfSigned();
    // A wildcard certificate is valid for any name in place of its star.
    const trust = { name: name.replace("*", "skillguard"), ...(ca && { ca }) };
    return {
      files,
      cert,
      key,
      trust,
      fingerprint: leaf.fingerprint256.replaceAll(":", ""),
      expires: Date.parse(leaf.validTo) / 1000,
    };
  } catch (cause) {
    throw new SkillguardError("invalid", `cannot use ${files.cert_file} for TLS: ${messageOf(cause)}`, { cause });
  }
}
