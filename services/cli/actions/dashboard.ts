// `skillguard dashboard`: prints a link that signs a browser in and, at a terminal, a QR code of it for a phone.
import { isLoopback } from "../../../core/config/listen.ts";
import { withClient } from "../../tools/connection.ts";
import type { Globals } from "../command.ts";
import { type Answer, say } from "../output.ts";
import { drawQrCode } from "../qr-code.ts";

const LOOPBACK_ADVICE = [
  "This link works only on the gateway's own machine, so there is no QR code for a phone.",
  "To get one, set http.public_url in skillguard.yaml to the address at which the phone reaches the gateway.",
];

function isOnlyForThisMachine(link: string): boolean {
  const host = new URL(link).hostname.replace(/^\[|\]$/g, "");
  return isLoopback(host) || ["localhost", "0.0.0.0", "::"].includes(host);
}

export async function signInLink(options: Globals & { url?: string }): Promise<Answer> {
  const link = await withClient(options, (client) => client.call("login.link", { base_url: options.url }));
  if (options.json || !process.stdout.isTTY) return { json: link, lines: [link.url] };
  if (isOnlyForThisMachine(link.url)) return { json: link, lines: [link.url, "", ...LOOPBACK_ADVICE] };

  say("Scan this with a phone, or open the link. It signs one browser in, within five minutes.");
  process.stdout.write(drawQrCode(link.url));
  return { json: link, lines: [link.url] };
}
