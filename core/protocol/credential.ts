import { z } from "zod";
import type { Config } from "../config/resolve.ts";
import { Id } from "./names.ts";

/** The content of `creds/<id>.json`: all that one principal needs to connect. */
export const Credential = z.object({
  id: Id,
  nkey_seed: z.string().regex(/^SU[A-Z2-7]{56}$/, "must be an nkey user seed"),
  token: z.string(),
  /** The broker's address. For a cluster, several addresses with commas between. */
  mesh_url: z.string(),
  http_url: z.string(),
  /** The name that the gateway's certificate must have, whatever address it is reached at, and who signed it. */
  tls: z.object({ name: z.string(), ca: z.string().optional() }).optional(),
});

export type Credential = z.infer<typeof Credential>;

/** How to reach the gateway. */
export type Endpoints = Pick<Credential, "mesh_url" | "http_url" | "tls">;

/**
 * The answer to `POST /join`. `mesh_is_beside` means that the gateway runs the broker itself, so the joining machine
 * should look for the broker at the address where it reached the gateway.
 */
export const Joined = Credential.omit({ nkey_seed: true, token: true }).extend({ mesh_is_beside: z.boolean() });
export type Joined = z.infer<typeof Joined>;

/** What the store keeps of a credential: enough to recognise it, and not enough to use it. */
export interface Verifier {
  public_key: string;
  token_hash: string;
  /**
   * Set if the home holds no file for the credential: its keys were made on another
   * machine, or it has been revoked.
   */
  status?: "joined" | "revoked";
}

/** The verifier of a revoked credential. No key or token matches it. */
export const REVOKED: Verifier = { public_key: "", token_hash: "", status: "revoked" };

/** A config, with the credentials of its principals. */
export interface ConfigAndKeys {
  config: Config;
  verifiers: ReadonlyMap<string, Verifier>;
}
