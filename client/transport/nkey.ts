// NATS keys, which are Ed25519 keys.
// The nkeys library does the arithmetic in JavaScript, at tens of milliseconds a key.
// So node:crypto does the arithmetic here, and the library only encodes the keys.
import { createPrivateKey, createPublicKey, randomBytes, sign } from "node:crypto";
import { Prefix } from "@nats-io/nkeys";
import { Codec } from "@nats-io/nkeys/lib/codec.js";

/** What comes before the 32 bytes of an Ed25519 seed in PKCS #8 (RFC 8410). */
const PKCS8_HEADER = Buffer.from("302e020100300506032b657004220420", "hex");

/** Makes the secret seed of a new user key. */
export const newSeed = () => Buffer.from(Codec.encodeSeed(Prefix.User, randomBytes(32))).toString();

export interface Nkey {
  publicKey: string;
  /** Signs a text, and returns the signature in base64. */
  signatureOf(text: string): string;
  /** Answers a broker's challenge. */
  authenticator(nonce?: string): { nkey: string; sig: string };
}

export function nkeyFrom(seed: string): Nkey {
  const { prefix, buf } = Codec.decodeSeed(Buffer.from(seed));
  const key = createPrivateKey({ key: Buffer.concat([PKCS8_HEADER, buf]), format: "der", type: "pkcs8" });
  const point = createPublicKey(key).export({ format: "der", type: "spki" }).subarray(-32);
  const publicKey = Buffer.from(Codec.encode(prefix, point)).toString();
  const signatureOf = (text: string) => sign(null, Buffer.from(text), key).toString("base64");
  return {
    publicKey,
    signatureOf,
    authenticator: (nonce = "") => ({ nkey: publicKey, sig: signatureOf(nonce) }),
  };
}
