// An HTTP proxy that lets a confined call reach the servers that its rules allow, and refuses the rest in words.
//
// It is built from the parts of sandbox-runtime's proxy, and not on its server. That server cannot say why it refused
// a CONNECT, and does not look into a tunnel, where a request could name another site or upload to a registry.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { messageOf } from "../../../../core/base/errors.ts";
import type { Refusal, Refusals } from "../refusals.ts";
import { type Route, type Rules, refuse } from "../rules.ts";
import { shortHost, type Target, targetOfHost, targetOfUrl } from "../target.ts";
import { answerInWords, endInWords } from "./answers.ts";
import { isDownload, passRequest, passWebSocket } from "./requests.ts";
import { runTunnel } from "./tunnel.ts";
import { connectTo } from "./upstream.ts";
import { createWatch } from "./watch.ts";

export interface Filter {
  /** Puts rules in force, and cuts the connections that had more than those rules give. */
  enforce(rules: Rules): void;
  /** Serves a connection to the proxy. */
  accept(socket: Socket): void;
  /** Serves a connection to a port that stands for the same port of this machine. */
  forward(socket: Socket, port: number): void;
  close(): void;
}

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const isRefusal = (verdict: Route | Refusal) => "reason" in verdict;
const unreachable = (target: Target, error: unknown) =>
  `${shortHost(target)} is allowed, but cannot be reached: ${messageOf(error)}\n`;

/** `answerOwn` gets the requests that are addressed to the proxy itself. */
export function createFilter(refusals: Refusals, answerOwn: Handler): Filter {
  const watch = createWatch();
  /** Tunnels that turned out to carry plain HTTP. Their requests go to the tunnel's server, whatever Host they name. */
  const pinned = new WeakMap<Socket, Target>();

  async function onRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = "", socket } = request;
    const isPath = url.startsWith("/");
    if (isPath && !pinned.has(socket)) return answerOwn(request, response);
    const target = isPath ? pinned.get(socket) : /^http:/i.test(url) && targetOfUrl(url);
    if (!target) return answerInWords(response, 400, "The proxy takes an http:// URL, or CONNECT for anything else.\n");

    const path = isPath ? url : new URL(url).pathname + new URL(url).search;
    const route = await watch.judge(target, response);
    if (isRefusal(route)) return answerInWords(response, 403, refusals.add(route));
    if (route.grant === "registry" && !isDownload(request, path))
      return answerInWords(response, 403, refusals.add(refuse(target, "upload")));
    await passRequest(route, path, request, response).catch((error) =>
      answerInWords(response, 502, unreachable(target, error)),
    );
  }

  async function onWebSocket(request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    const target = pinned.get(socket);
    if (!target || !request.url?.startsWith("/") || request.headers.upgrade?.toLowerCase() !== "websocket")
      return endInWords(socket, 400, "The proxy passes no upgrade but a WebSocket.\n");
    const route = await watch.judge(target, socket);
    if (isRefusal(route)) return endInWords(socket, 403, refusals.add(route));
    if (route.grant === "registry") return endInWords(socket, 403, refusals.add(refuse(target, "upload")));
    socket.unshift(head);
    await passWebSocket(route, request, socket).catch((error) => endInWords(socket, 502, unreachable(target, error)));
  }

  /** Joins a client to a server. `greeting` tells the client that it may begin. */
  async function openTunnel(socket: Socket, target: Target, greeting = ""): Promise<void> {
    const route = await watch.judge(target, socket);
    if (isRefusal(route)) return endInWords(socket, 403, refusals.add(route));
    const upstream = await connectTo(route).catch((error) => endInWords(socket, 502, unreachable(target, error)));
    if (!upstream) return;
    socket.write(greeting);

    const outcome = await runTunnel(route, socket, upstream);
    if (outcome === "http" || outcome === "websocket") {
      pinned.set(socket, target);
      (outcome === "http" ? proxy : webSockets).emit("connection", socket);
      socket.resume();
    } else if (outcome !== "joined") endInWords(socket, 403, refusals.add(refuse(target, outcome)));
  }

  async function onConnect({ url = "" }: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    const target = targetOfHost(url);
    if (!target) return endInWords(socket, 400, "CONNECT takes a server's name and port.\n");
    socket.unshift(head);
    await openTunnel(socket, target, "HTTP/1.1 200 Connection established\r\n\r\n");
  }

  /** A fault ends its own connection, and not the process that holds the conversation's sandbox. */
  const contain = (socket: Socket, work: Promise<void>) => void work.catch(() => socket.destroy());

  // A push or an upload may take any time.
  const proxy = createServer({ requestTimeout: 0, requireHostHeader: false })
    .on("request", (request, response) => contain(request.socket, onRequest(request, response)))
    .on("connect", (request, _, head) => contain(request.socket, onConnect(request, request.socket, head)));
  // This is apart from the proxy, which then treats other upgrades, such as Java's offer of HTTP/2, as plain requests.
  const webSockets = createServer((_, response) => answerInWords(response, 400, "This is not a WebSocket request.\n"));
  webSockets.on("upgrade", (request, _, head) => contain(request.socket, onWebSocket(request, request.socket, head)));

  return {
    enforce: watch.enforce,
    close: watch.close,
    accept(socket) {
      if (watch.admit(socket)) proxy.emit("connection", socket);
    },
    forward(socket, port) {
      if (watch.admit(socket)) contain(socket, openTunnel(socket, watch.forwardedAt(port)));
    },
  };
}
