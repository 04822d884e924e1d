import { X509Certificate } from "node:crypto";
import { resolve } from "node:path";
import { createSecureContext } from "node:tls";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import type { Config } from "../../core/config/resolve.ts";
import { readText } from "./files.ts";

export type Tls = NonNullable<ReturnType<typeof readTls>>;

export function readTls({ tls }: Config, dir: string) {
  if (!tls) return undefined;
  const files = { cert_file: resolve(dir, tls.cert_file), key_file: resolve(dir, tls.key_file) };
  const [cert, key] = [readText(files.cert_file), readText(files.key_file)];
  try {
    createSecureContext({ cert, key });
    const leaf = new X509Certificate(cert);
    const [, name] = /(?:DNS|IP Address):([^,]+)/.exec(leaf.subjectAltName ?? "") ?? [];
    if (!name) throw new Error("it has no subject alternative name");
    const ca = tls.ca_file ? readText(resolve(dir, tls.ca_file)) : leaf.verify(leaf.publicKey) ? cert : undefined;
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
