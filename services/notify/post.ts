// The targets that take an HTTP POST: ntfy and webhooks.
import { codeOf, messageOf } from "../../core/base/errors.ts";
import type { AppTarget, NotifyTarget } from "../../core/config/notify.ts";
import type { ReadSecret } from "../../core/ports/secrets.ts";
import { buttonsOf, clipBytes, type Delivery, NotDelivered } from "./delivery.ts";

/** ntfy turns a message of over 4096 bytes into an attachment, and Android's push service counts the buttons too. */
const MAX_NTFY_BYTES = 3000;

const NTFY_PRIORITIES = { low: "low", normal: "default", high: "high" };
const NTFY_TAGS = { hold: "key", hold_update: "key", alert: "warning", digest: "house", test: "wave" };

/** A header can hold only ASCII. ntfy reads any other text, such as a device's label, in the encoding of RFC 2047. */
const asHeader = (text: string) =>
  /^[ -~]*$/.test(text) ? text : `=?UTF-8?B?${Buffer.from(text).toString("base64")}?=`;

function ntfyRequest({ notification, thread }: Delivery) {
  const { event, priority, title, message } = notification;
  const actions = buttonsOf(notification).map(({ label, url }) => ({
    action: "http",
    label,
    url,
    method: "POST",
    clear: true,
  }));
  const headers = {
    title: asHeader(title),
    priority: NTFY_PRIORITIES[priority],
    tags: NTFY_TAGS[event],
    ...(actions.length > 0 && { actions: JSON.stringify(actions) }),
    // Since ntfy 2.16, a message replaces the earlier one that has the same sequence id.
    ...(thread && { "x-sequence-id": thread.id }),
  };
  return { headers, body: clipBytes(message, MAX_NTFY_BYTES) };
}

const webhookRequest = ({ notification }: Delivery) => ({
  headers: { "content-type": "application/json" },
  body: JSON.stringify(notification),
});

function fixFor(status: number): string {
  if (status < 400) return "Redirects are not followed. Write the final URL in the config";
  if (status === 401 || status === 403) return "Give the target a token_file, with a token that may publish there";
  if (status === 429) return "The server's limit is used up. Wait, or send fewer events there";
  return status >= 500 ? "Read that server's log, and try again" : "Check the path of the target's URL";
}

function readToken({ token_file, token_env }: NotifyTarget, readSecret: ReadSecret): string | undefined {
  try {
    const token = readSecret(token_file, token_env);
    // The error that fetch throws for a bad header would quote the token.
    if (token && !/^[ -~]+$/.test(token)) throw new Error("it is not one line of plain text");
    return token;
  } catch (error) {
    throw new NotDelivered(
      `its token cannot be used: ${messageOf(error)}`,
      "Check the target's token_file or token_env",
    );
  }
}

/** Makes one attempt. Throws `NotDelivered` if it fails. */
export async function post(
  target: Exclude<NotifyTarget, AppTarget>,
  delivery: Delivery,
  readSecret: ReadSecret,
): Promise<void> {
  const [url, { headers, body }] =
    "ntfy" in target ? [target.ntfy, ntfyRequest(delivery)] : [target.webhook, webhookRequest(delivery)];
  const token = readToken(target, readSecret);
  const response = await fetch(url, {
    method: "POST",
    headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) },
    body,
    redirect: "manual",
    signal: delivery.signal,
  }).catch((error) => {
    const code = codeOf(error.cause);
    const fix = "Check the target's URL, and that this machine can reach that server";
    throw new NotDelivered(`it did not answer${code ? ` (${code})` : ""}`, fix, true);
  });
  await response.body?.cancel();
  const { ok, status } = response;
  if (!ok) throw new NotDelivered(`it answered ${status}`, fixFor(status), status === 429 || status >= 500);
}
