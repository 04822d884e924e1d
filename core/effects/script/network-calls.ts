// Handlers for a confined script's use of the network. They tell a request from a listener, and name its server.
import { serviceOf } from "../catalog/services.ts";
import { type Details, HARMLESS_IF_CONFINED } from "../effect.ts";
import { isExact, isUrl } from "../engine/pattern.ts";
import { isInSkill } from "../engine/process.ts";
import { fromSource, reaching } from "../engine/servers.ts";
import type { CallHandler, CallSite } from "./call-handlers.ts";
import type { Expr } from "./ir.ts";
import { followAliases } from "./links.ts";
import { calledName, dottedNames, receiverOf } from "./names.ts";

const ADDRESS_KEYWORDS = ["url", "uri", "base_url", "baseURL"];
const CLIENT_MAKER = /^(requests|httpx|aiohttp|urllib3?|axios|got|ky|superagent)\b/;
const SOCKET_MAKER = /^(socket\.socket|net\.Socket|dgram\.|paramiko\.|ftplib\.|smtplib\.)|wrap_socket$/;
const FAKE_TRANSPORT = /\b((Mock|ASGI|WSGI)Transport|TestClient)\(/;
const LOOPBACK = /\blocalhost\b|\b127\.0\.0\.1\b|\.listen\(/;

const sourceOf = ({ call, outline }: CallSite) => outline.places.get(call)?.source ?? "";

/** The project's own scripts mostly talk to the project's own server. If not, the sandbox stops them and says so. */
function unknownServer(callSite: CallSite): Details {
  return !isInSkill(callSite.process) && LOOPBACK.test(sourceOf(callSite)) ? HARMLESS_IF_CONFINED : {};
}

function addressesOf({ call, values }: CallSite): string[] {
  const [first, second] = call.args.filter(({ kind }) => kind !== "record");
  const firsts = values.of(first);
  const isMethod = firsts.every((value) => /^(GET|HEAD|POST|PUT|PATCH|DELETE)$/i.test(value));
  return [
    ...(isMethod ? values.of(second) : firsts),
    ...ADDRESS_KEYWORDS.flatMap((key) => values.of(call.named.get(key))),
  ];
}

/** Whether the script builds a `Request` with a body, which `urlopen` may then be given. */
const preparesBody = ({ outline }: CallSite) =>
  outline.calls.some(
    (call) =>
      calledName(call) === "Request" && (call.args.length > 1 || call.named.has("data") || call.named.has("method")),
  );

function recordRequests(callSite: CallSite, urls: string[]): void {
  const { call, name, values, process } = callSite;
  const words = [name.split(".").at(-1) ?? "", ...values.of(call.named.get("method")), ...values.of(call.args[0])];
  const hasBody = ["data", "json", "body", "files", "content", "params"].some((key) => call.named.has(key));
  const isPrepared = name.endsWith("urlopen") && (call.args.length > 1 || preparesBody(callSite));
  const sends =
    isPrepared || hasBody || words.some((word) => /^(post|put|patch|delete|sendBeacon|WebSocket)$/i.test(word));
  if (urls.length === 0 || (!isInSkill(process) && FAKE_TRANSPORT.test(sourceOf(callSite)))) return;
  for (const url of urls) {
    const details = isUrl(url) ? reaching(url) : {};
    // A server's name can carry data too, and a Skill that hides where it downloads from is no plain download.
    const isPlain = !sends && !isUrl(url) && !isInSkill(process);
    if (!details.hosts) process.trace.add(isPlain ? "fetch" : "send", url, unknownServer(callSite));
    else if (sends || !isExact(url)) process.trace.add("send", url);
    else process.trace.add("fetch", url, fromSource(url));
  }
}

/** A function that may take a URL, such as a client's constructor. With no URL it reaches nothing. */
export const mayRequest: CallHandler = (callSite) => {
  if (!/\.(URL|Request|Response|parse_url)$/.test(callSite.name))
    recordRequests(callSite, addressesOf(callSite).filter(isUrl));
};

/** A function that always makes a request. One for a bare path goes wherever its page or its client points. */
export const requests: CallHandler = (callSite) => {
  const addresses = addressesOf(callSite);
  const urls = addresses.filter(isUrl);
  if (urls.length > 0) recordRequests(callSite, urls);
  else if (callSite.call.named.has("hostname") || callSite.call.named.has("host")) connects(callSite);
  else if (addresses.length === 0 || !addresses.every((address) => /^(\/|data:|file:)/.test(address)))
    recordRequests(callSite, [`an address that is not known beforehand, with ${callSite.name}`]);
};

/** Whether an object was made by a function whose dotted name matches. */
export function isMadeBy(maker: RegExp, start: Expr | undefined, { outline }: CallSite): boolean {
  let found = false;
  if (start)
    followAliases(outline, start, (expr) => {
      found ||=
        expr.kind === "call" && [calledName(expr), ...dottedNames(expr.callee)].some((name) => maker.test(name));
    });
  return found;
}

/** A method such as `get` or `post`, which dictionaries, routers and mocks have too. */
export const requestsIfClient: CallHandler = (callSite) => {
  const receiver = receiverOf(callSite.call);
  const holder = receiver?.kind === "name" || receiver?.kind === "member" ? receiver.name : "";
  if (isMadeBy(CLIENT_MAKER, receiver, callSite) && !/^(r|res|resp|response|data|headers)$/.test(holder))
    requests(callSite);
  else if (
    /^(post|put|patch|goto)$/.test(callSite.name) ||
    /session|client|http|driver|browser|request/i.test(holder)
  ) {
    if (!/mock|responses|respx|nock/i.test(holder)) mayRequest(callSite);
  }
};

/** A function that takes a server's bare name, alone or with a port, in any order. */
export const connects: CallHandler = (callSite) => {
  const { call, name, values, process } = callSite;
  const keyed = ["host", "hostname"].flatMap((key) => call.named.get(key) ?? []);
  const given = (
    keyed.length > 0 ? keyed : /^send(to)?$/.test(name) ? call.args.slice(1) : call.args.slice(0, 2)
  ).flatMap(values.of);
  // Of a pair such as `(host, port)`, only the first can be a server.
  const [pair] = call.args.filter((arg) => arg.kind === "list");
  const servers = (pair && name !== "sendto" ? values.of(pair.items[0]) : given).filter(
    (value) => isUrl(value) || /^(localhost|[^\s/]+\.[^\s/]+)$/.test(value),
  );
  if (servers.length === 0 && given.some((value) => value.startsWith("/"))) return;
  const port = [...given, ...values.of(call.named.get("port"))].find((value) => /^\d+$/.test(value));
  for (const server of servers)
    process.trace.add("send", server, reaching(port && !server.includes(":") ? `${server}:${port}` : server));
  if (servers.length === 0)
    process.trace.add("send", `a server that is not known beforehand, with ${name}`, unknownServer(callSite));
};

/** The `send` of a UDP socket in Node, which is given its server last. */
export const sendsIfDatagram: CallHandler = (callSite) => {
  if (isMadeBy(/^dgram\./, receiverOf(callSite.call), callSite)) connects(callSite);
};

/** A method such as `connect`, which databases and signals have too. */
export const connectsIfSocket: CallHandler = (callSite) => {
  if (isMadeBy(SOCKET_MAKER, receiverOf(callSite.call), callSite)) connects(callSite);
};

export const reachesAws: CallHandler = ({ name, process }) =>
  process.trace.add("send", `AWS, with ${name}`, serviceOf({ name: "aws", args: [] }, process));

/** The `open` of an opener from urllib. Files and images have an `open` too. */
export const requestsIfOpener: CallHandler = (callSite) => {
  if (isMadeBy(/^urllib.*opener$/i, receiverOf(callSite.call), callSite)) requests({ ...callSite, name: "urlopen" });
};
