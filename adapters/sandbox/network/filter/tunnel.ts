// Looks at the start of a tunnel. Many sites share one address, so an allowed name must not lead to the others.
import { isIP, type Socket } from "node:net";
import { isLoopback } from "../../../../core/base/servers.ts";
import type { Route } from "../rules.ts";
import { plainName, type Target } from "../target.ts";
import { serverNameIn } from "./tls-greeting.ts";

/** The two sides were joined, or the client is to be served as HTTP, or this is why it is refused. */
export type Outcome = "joined" | "http" | "websocket" | "disguised" | "upload";

const TLS_HANDSHAKE = 0x16;
const MAX_OPENING_BYTES = 64 * 1024;
const HTTP_REQUEST = /^\s*\S+ [^\n]* HTTP\/1\.\d\r?\n/;
const START_OF_REQUEST = /^\s*([A-Z]*|[A-Z]+ [^\n]*)$/;
const WEB_PORTS = [80, 443];

/** Passes bytes in one direction. A side that breaks takes the other with it. */
export function join(from: Socket, to: Socket): void {
  from.on("close", () => to.destroySoon()).pipe(to);
}

/** Resolves to the next bytes that a client sends, or to undefined when it has sent its last. */
async function nextBytes(socket: Socket): Promise<Buffer | undefined> {
  for (;;) {
    const bytes: Buffer | null = socket.read();
    if (bytes) return bytes;
    if (socket.readableEnded || socket.destroyed) return undefined;
    await new Promise<void>((resolve) => {
      const wake = () => {
        socket.off("readable", wake).off("end", wake).off("close", wake);
        resolve();
      };
      socket.on("readable", wake).on("end", wake).on("close", wake);
    });
  }
}

/** Whether these bytes are enough to tell the protocol, and the site that the client wants. */
function isEnough(bytes: Buffer): boolean {
  if (bytes[0] === TLS_HANDSHAKE) return bytes.length >= 5 && bytes.length >= 5 + bytes.readUInt16BE(3);
  const text = bytes.toString("latin1");
  return HTTP_REQUEST.test(text) ? /\n\r?\n/.test(text.trimStart()) : !START_OF_REQUEST.test(text);
}

async function readOpening(client: Socket): Promise<Buffer> {
  let opening = Buffer.alloc(0);
  while (!isEnough(opening) && opening.length < MAX_OPENING_BYTES) {
    const more = await nextBytes(client);
    if (!more) break;
    opening = Buffer.concat([opening, more]);
  }
  return opening;
}

/** Whether a TLS greeting with this server name is meant for the target. */
function isGreetingFor({ name }: Target, greeted: string | undefined): boolean {
  // TLS has no way to name an address, and Java does not send a name that has no dot.
  if (greeted === undefined) return isIP(name) !== 0 || !name.includes(".");
  return plainName(greeted) === name || (greeted === "localhost" && isLoopback(name));
}

async function judgeOpening({ target, grant }: Route, opening: Buffer): Promise<Outcome> {
  if (opening.length === 0) return "joined";
  if (opening[0] === TLS_HANDSHAKE) return isGreetingFor(target, await serverNameIn(opening)) ? "joined" : "disguised";
  const text = opening.toString("latin1");
  if (HTTP_REQUEST.test(text)) return /^upgrade:[ \t]*websocket\s*$/im.test(text) ? "websocket" : "http";
  if (grant === "registry") return "upload";
  // A web server may understand a request that is too odd for the pattern above.
  return WEB_PORTS.includes(target.port) && !text.startsWith("SSH-2.0-") ? "http" : "joined";
}

/** Joins a client to its server, if its first bytes allow that. Otherwise it closes `upstream`, which has been sent nothing. */
export async function runTunnel(route: Route, client: Socket, upstream: Socket): Promise<Outcome> {
  // In some protocols, such as SSH and MySQL, the server speaks first.
  const onServerGone = () => client.destroySoon();
  upstream.on("close", onServerGone).pipe(client);

  const opening = await readOpening(client);
  const outcome = await judgeOpening(route, opening);
  if (outcome === "joined" && !client.destroyed) {
    upstream.write(opening);
    join(client, upstream);
  } else {
    upstream.off("close", onServerGone).unpipe(client).destroy();
    if (client.readable) client.unshift(opening);
  }
  return outcome;
}
