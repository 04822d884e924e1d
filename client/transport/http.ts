import type { RequestOptions, request } from "node:http";
import { outputOf } from "../../core/protocol/operations/wire.ts";

/**
 * Calls one operation over HTTP, with `send` as the `request` of node:http or node:https.
 * An error in the reply is thrown as a `SkillguardError`. A failure to connect is thrown unchanged.
 */
export async function postOperation<Output>(
  send: typeof request,
  url: string,
  token: string,
  input: unknown,
  options: RequestOptions,
): Promise<Output> {
  const text = await new Promise<string>((resolve, reject) => {
    send(url, { method: "POST", headers: { authorization: `Bearer ${token}` }, agent: false, ...options }, (response) =>
      response.toArray().then((chunks) => resolve(Buffer.concat(chunks).toString()), reject),
    )
      .on("error", reject)
      .end(JSON.stringify(input));
  });
  return outputOf(JSON.parse(text));
}
