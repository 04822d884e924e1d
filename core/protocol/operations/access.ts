// Operations on dashboard logins and on credentials.
import { z } from "zod";
import { DAY, MINUTE } from "../../base/time.ts";
import { Id, MessageId } from "../names.ts";
import { Nothing, operation } from "./declare.ts";

const OneTimeLink = z.object({ url: z.string(), expires_at: z.number() });
const BaseUrl = z.url({ protocol: /^https?$/, error: "must be a URL such as http://100.64.0.1:8470" }).optional();

export const accessOperations = {
  "login.link": operation({
    summary: "Make a link that signs one browser in to the dashboard as you. It works once, for five minutes.",
    roles: ["owner", "viewer"],
    managesCredentials: true,
    input: z.strictObject({ base_url: BaseUrl }),
    output: OneTimeLink,
  }),
  "login.list": operation({
    summary: "List the browsers that are signed in, oldest first. A viewer sees its own.",
    roles: ["owner", "viewer"],
    input: Nothing,
    output: z.array(
      z.object({
        id: z.string(),
        principal: z.string(),
        /** Such as "Safari on iPhone". It is what the browser said of itself when it signed in. */
        browser: z.string().optional(),
        signed_in_at: z.number(),
        expires_at: z.number(),
        /** It is kept in memory, so it is absent until the browser is heard from after a restart. */
        last_seen_at: z.number().optional(),
        /** This request came from that browser. */
        current: z.literal(true).optional(),
      }),
    ),
  }),
  "login.revoke": operation({
    summary: "Sign one browser out. `revoked` is 0 if it is not signed in.",
    roles: ["owner"],
    urgent: true,
    input: z.strictObject({ id: MessageId }),
    output: z.object({ revoked: z.number() }),
  }),
  "login.revoke_all": operation({
    summary: "Sign every browser out.",
    roles: ["owner"],
    urgent: true,
    input: Nothing,
    output: z.object({ revoked: z.number() }),
  }),
  "credential.invite": operation({
    summary: "Make a link with which another machine can, once, put keys of its own in place of a principal's.",
    roles: ["owner"],
    managesCredentials: true,
    input: z.strictObject({
      id: Id,
      duration_sec: z
        .number()
        .positive()
        .max(DAY)
        .default(15 * MINUTE),
      base_url: BaseUrl,
    }),
    output: OneTimeLink,
  }),
  "credential.rotate": operation({
    summary: "End a principal's credential, and write a new one in the home.",
    roles: ["owner"],
    managesCredentials: true,
    extraTimeout: 120,
    input: z.strictObject({ id: Id }),
    output: z.object({ id: z.string(), file: z.string() }),
  }),
  "credential.revoke": operation({
    summary: "End a principal's credential. It has none until it is rotated or invited.",
    roles: ["owner"],
    urgent: true,
    managesCredentials: true,
    extraTimeout: 120,
    input: z.strictObject({ id: Id }),
    output: z.object({ id: z.string() }),
  }),
};

/**
 * The body of `POST /join`, which needs no credential.
 * `signature` signs `code`, to show that the sender holds the key.
 */
export const JoinRequest = z.strictObject({
  code: z.string().max(100),
  public_key: z.string().regex(/^U[A-Z2-7]{55}$/, "must be an nkey user's public key"),
  signature: z.base64().max(100),
  token_hash: z.string().regex(/^[0-9a-f]{64}$/, "must be a SHA-256 hash"),
});

export type JoinRequest = z.infer<typeof JoinRequest>;
