// Passes plain HTTP requests on. Each is written anew, with the Host of the server that was judged.
import { type ClientRequest, request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http";
import { request as httpsRequest } from "node:https";
import { isIP, type Socket } from "node:net";
import { pipeline } from "node:stream";
import {
  formatAuthority,
  proxyAuthHeader,
  stripBrackets,
  stripHopByHop,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import type { Route } from "../rules.ts";
import { endInWords } from "./answers.ts";
import { join } from "./tunnel.ts";
import { connectDirectly, connectTo } from "./upstream.ts";

/** Package managers send these two questions as a POST: npm's audit, and git's fetch of an index. */
const QUESTIONS = /^[\w./@~-]*(\/-\/npm\/v1\/security\/(advisories\/bulk|audits(\/quick)?)|\/git-upload-pack)$/;

const hasBody = ({ headers }: IncomingMessage) =>
  "transfer-encoding" in headers || Number(headers["content-length"]) > 0;

export function isDownload(request: IncomingMessage, path: string): boolean {
  const { method } = request;
  return method === "GET" || method === "HEAD" ? !hasBody(request) : method === "POST" && QUESTIONS.test(path);
}

function headersFor({ target, grant }: Route, request: IncomingMessage) {
  const headers = stripHopByHop(request.headers);
  headers.host = formatAuthority(target.name, target.port, 80);
  // Without a length, Node would send the body of a GET bare, and the server would read it as a second request.
  if (hasBody(request) && !headers["content-length"]) headers["transfer-encoding"] = "chunked";
  if (grant === "registry") for (const login of ["authorization", "cookie"]) delete headers[login];
  return headers;
}

async function startRequest(route: Route, path: string, request: IncomingMessage): Promise<ClientRequest> {
  const { method } = request;
  const headers = headersFor(route, request);
  const proxy = route.proxy(route.target.name, "request");
  if (!proxy) {
    const socket = await connectDirectly(route);
    return httpRequest({ method, path, headers, createConnection: () => socket });
  }
  const login = proxyAuthHeader(proxy);
  const host = stripBrackets(proxy.hostname);
  return (proxy.protocol === "https:" ? httpsRequest : httpRequest)({
    host,
    port: proxy.port,
    // Node would take the name for the proxy's certificate from the Host header.
    servername: isIP(host) ? "" : host,
    method,
    path: `http://${headers.host}${path}`,
    headers: login ? { ...headers, "proxy-authorization": login } : headers,
    agent: false,
  });
}

/** Sends a request on, and streams the answer back. It rejects if the server gives no answer. */
export async function passRequest(route: Route, path: string, request: IncomingMessage, response: ServerResponse) {
  const onward = await startRequest(route, path, request);
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    onward.on("response", resolve).on("error", reject);
    response.on("close", () => onward.destroy());
    if (response.destroyed) onward.destroy();
    else request.pipe(onward);
  });
  response.writeHead(reply.statusCode ?? 502, stripHopByHop(reply.headers));
  pipeline(reply, response, () => {});
}

/** Asks a server for a WebSocket. The two sides are joined only once the server has agreed. */
export async function passWebSocket(route: Route, request: IncomingMessage, client: Socket): Promise<void> {
  const upstream = await connectTo(route);
  if (client.destroyed) return void upstream.destroy();
  client.on("close", () => upstream.destroy());
  const headers = { ...headersFor(route, request), connection: "upgrade", upgrade: "websocket" };
  await new Promise((resolve, reject) => {
    httpRequest({ path: request.url, headers, createConnection: () => upstream })
      .on("upgrade", (reply, _, head) => {
        const lines = Object.entries(reply.headers).map(([name, value]) => `${name}: ${value}\r\n`);
        client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
        client.write(head);
        join(upstream, client);
        join(client, upstream);
      })
      .on("response", ({ statusCode = 502 }) => endInWords(client, statusCode, "The server refused the WebSocket.\n"))
      .on("error", reject)
      .on("close", resolve)
      .end();
  });
}
