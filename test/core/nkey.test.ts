import { fromSeed } from "@nats-io/nkeys";
import { expect, test } from "vitest";
import { newSeed, nkeyFrom } from "../../client/transport/nkey.ts";

test("our keys and signatures are those that the NATS library makes of the same seed", () => {
  const seed = newSeed();
  const [ours, theirs] = [nkeyFrom(seed), fromSeed(Buffer.from(seed))];
  expect(ours.publicKey).toBe(theirs.getPublicKey());
  expect(ours.signatureOf("nonce")).toBe(Buffer.from(theirs.sign(Buffer.from("nonce"))).toString("base64"));
});
