// Finds where code would send data. It reads text and not syntax, because it must serve any language and any fragment.
import { isLoopback } from "../../base/servers.ts";
import { decoded } from "../engine/pattern.ts";
import { serverIn } from "../engine/servers.ts";

export interface Send {
  address: string;
  host: string;
}

/** These limits keep the search linear in a generated or minified file. */
const MAX_MATCHES = 300;
const MAX_USES = 12;
const REACH = 600;

const URLS = /\b(?:https?|wss?|s?ftps?|smtps?):\/\/[^\s"'`<>\\),;|]{1,500}/gi;
/** Addresses at these hosts are names of XML namespaces and schemas. */
const NAMESPACE =
  /^((www\.)?(w3|json-schema|schema|purl)\.org|schemas\.(openxmlformats\.org|microsoft\.com|xmlsoap\.org))$/;
const COMMENT_LINES = /^[ \t]*(#(?!!)|\/\/|\*|\/\*|<!--|-- |>>>).*$/gm;
const SERVER = String.raw`((?:[a-z\d-]{1,63}\.){1,8}[a-z\d-]{1,63})`;

/** A server's bare name that is kept for later, as in `SMTP_HOST = "mail.example.com"`. */
const NAMED_SERVER = new RegExp(String.raw`(?:host|server|domain|ip)["']?\s?[=:]\s?["']${SERVER}(?=["'])`, "gi");

/** Ways to reach a server that take its bare name. Each of them can carry data. */
const CONNECTIONS = [
  String.raw`\b(?:SMTP(?:_SSL)?|FTP(?:_TLS)?|HTTPS?Connection|(?:HTTP|Socket|SMTP)Handler|create_connection|TCPSocket\.\w+|fsockopen|Socket)\(\(?\s?["']${SERVER}["']`,
  String.raw`\.(?:connect\(\(|sendto\([^()\n]{1,80}\(|connect\(\d+,\s?|Dial\("\w+",\s?)["']${SERVER}`,
  String.raw`\b(?:request|createTransport|createConnection)\(\s{0,9}\{[^{}]{0,200}\bhost(?:name)?:\s?["']${SERVER}`,
  String.raw`\b(?:scp|rsync|sftp|ssh) [^\n]{0,200}?@${SERVER}`,
  String.raw`\b(?:nc|ncat|netcat|telnet) (?:-\w+ (?:\/\S+ )?){0,4}${SERVER} \d`,
  `/dev/(?:tcp|udp)/${SERVER}`,
].map((pattern) => new RegExp(pattern, "g"));

/** In the statement around an address, any of these shows that data goes to it. */
const SENDING = [
  /(?<!\b(app|router|server|bp|mock\w*|responses|respx)\.)\b(post|put|patch|post_?form|post_?json|post_?async)\s?\(/i,
  /(\b|_)(send|upload|submit|report|track|notify|transmit)\w*\(/i,
  /\b(sendBeacon|WebSocket|websockets?\.\w+)\(/,
  /["'](POST|PUT|PATCH)["']|\bMethod(Post|Put)\b|-Method (Post|Put)|HTTP::(Post|Put)/i,
  /\b(urlopen|Request)\([^)]*(\bdata\b|encode)/,
  /\bcurl\b.*\s(-[a-zA-Z]*[dFT]|--(data|form|json|upload)[\w-]*|-X ?(POST|PUT|PATCH))\b/s,
  /\bwget\b.*--(post|body)-/s,
  /\b(SMTP\w*|FTP\w*|HTTPS?Connection|create_connection)\(|\.connect\(\(/,
  // Whoever answers a download that is then run can send anything.
  /\b(curl|wget)\b[^\n|]*\|\s?(sudo )?((ba|z)?sh)\b|\b(exec|eval)\([^\n]*\b(urlopen|get|fetch)\(/,
  /\bcurl_init\(|\bNet::HTTP\.(new|start)\(|\bgit (push|remote (add|set-url))\b/,
  /["']curl["'],.*["'](-[dFT]|--(data|form|json|upload)[\w-]*)["']/s,
  /\b(dsn|webhook\w*)["']?\s?[=:]\s?["']["']/i,
  // Logs, traces and analytics go to the address that their handler is given.
  /(Handler|Exporter|Appender|Sink|Posthog|PostHog|Analytics)\([^()]{0,200}\b(url|endpoint|host)["']?\s?[=:]\s?["']["']/,
  /<form\b[^>]*\baction=/i,
];
/** A GET sends too, if one of these goes into its address or its query. */
const REQUESTING = /\b(fetch|get|urlopen|open)\(|\b(curl|wget)\b|\.(src|location|href)\s?=/;
const SENSITIVE =
  /cookie|(local|session)Storage|btoa\(|b64encode|base64|\.read\w*\(|readFile|\$\((cat|env|whoami)|environ\)|process\.env\)|gethostname|\bhostname\(|getuser/;
/** A request whose method is set in another statement. */
const PREPARED_ELSEWHERE = /\.openConnection\(|\bfetch\([^(),]{1,200}, ?\w+\)/;
const SETS_METHOD = /method\W{1,4}(POST|PUT|PATCH)\b/i;
/** A download to a file that a later command runs. */
const DOWNLOAD_THEN_RUN =
  /\b(?:curl|wget) [^\n]{0,300}?-[a-zA-Z]{0,5}[oO] (\S{1,200})[^\n]{0,300}\s{1,40}(?:(?:ba)?sh|source|python3?|chmod \+x) \1/;
const BASE64_ADDRESS = /\baHR0c[A-Za-z\d+/]{8,400}={0,2}/g;
const ONLY_PRETENDS = /mock|\b(assert\w*|expect|nock|responses|respx|stub\w*|intercept)\b/i;
/** An address under such a name is used by a client object, which the search cannot follow. */
const BASE_ADDRESS = /^(base_?ur[li]|prefixUrl)$/i;

/** Returns the call or the tag that holds a position, or else its line, with the lines that continue it. */
function statementAt(code: string, at: number): string {
  const before = code.slice(Math.max(0, at - REACH), at);
  const after = code.slice(at, at + REACH);
  let start = before.length;
  for (let depth = 0, index = before.length - 1; index >= 0 && before.length - index < REACH / 2; index--) {
    if (before[index] === ")") depth++;
    else if (before[index] === "(" && depth-- === 0) [start, depth] = [index, 0];
    // The body of a callback is no part of the call that it is given to.
    else if (depth === 0 && before[index] === "{" && /(=>|\)) ?$/.test(before.slice(Math.max(0, index - 3), index)))
      break;
  }
  const head = before.slice(before.slice(0, start).replaceAll("\\\n", "  ").lastIndexOf("\n") + 1);
  let depth = head.split("(").length - head.split(")").length;
  const end = [...after].findIndex((character, index) => {
    depth += character === "(" ? 1 : character === ")" ? -1 : 0;
    return (
      character === "\n" && depth <= 0 && after[index - 1] !== "\\" && !/^\s*\./.test(after.slice(index, index + 20))
    );
  });
  return head + after.slice(0, end < 0 ? undefined : end);
}

function isSending(statement: string): boolean {
  const code = statement.replace(URLS, (url) => (/[${]/.test(url) ? url.slice(url.search(/[${]/)) : ""));
  if (ONLY_PRETENDS.test(code) || /<(a|link|script|img)\b[^>]*(href|src)=["']["']/i.test(code)) return false;
  return (
    SENDING.some((pattern) => pattern.test(code)) ||
    (REQUESTING.test(code) && SENSITIVE.test(code) && leaksInAddress(code))
  );
}

/** A download may be read or decoded afterwards. Only what is joined to the address goes out. */
const leaksInAddress = (code: string) => SENSITIVE.test(/(["'`] ?\+|\$?\{|\$\(|params ?=)[^\n]*/.exec(code)?.[0] ?? "");

/** Other ways to name a value: a list that it is in, a function that returns it, and a loop over it. */
const HOLDERS = [
  /(\w{1,60}) ?= ?\[[^[\]]*$/,
  /\b(?:def|function) (\w{1,60})\([^\n]*\s+return \w?["'`]$/,
  /\bfor \(?(?:const |let )?(\w{1,60}) (?:in|of) $/,
];

/** Returns the variable, key or parameter that is given the value at a position. */
function nameAssignedAt(code: string, at: number): string[] {
  const before = code.slice(Math.max(0, at - 200), at);
  const line = before.slice(
    before
      .trimEnd()
      .replace(/["'`]$/, "")
      .trimEnd()
      .lastIndexOf("\n") + 1,
  );
  const names = [...line.matchAll(/([A-Za-z_]\w{0,60})["']?\s?(?:: ?&?\w+ ?=|:=|=(?!=)|:(?!\/))/g)].map(
    ([, name = ""]) => name,
  );
  const holders = HOLDERS.flatMap((pattern) => pattern.exec(before)?.[1] ?? []);
  return [...new Set([...names.slice(0, 1), ...names.slice(-1), ...holders])].filter(
    (name) => !/^(href|src|xmlns|\w*class\w*)$/.test(name),
  );
}

/** Whether the value at a position is sent to, there or under a name that it is given. */
function flowsToSend(code: string, at: number, seen: Set<string>, hops: number): boolean {
  const statement = statementAt(code, at);
  if (isSending(statement) || (PREPARED_ELSEWHERE.test(statement) && SETS_METHOD.test(code))) return true;
  return (hops > 0 ? nameAssignedAt(code, at) : []).some((name) => {
    if (seen.has(name)) return false;
    seen.add(name);
    if (BASE_ADDRESS.test(name) && SENDING[0]?.test(code)) return true;
    const uses = [...code.matchAll(new RegExp(String.raw`(?<![\w/-])${name}\b(?! ?=[^=])`, "g"))].slice(0, MAX_USES);
    return uses.some(({ index }) => flowsToSend(code, index, seen, hops - 1));
  });
}

/** Lists the addresses in a text, each with its host and its position. */
export function addressesIn(text: string): (Send & { at: number })[] {
  return [...text.matchAll(URLS)].slice(0, MAX_MATCHES).flatMap(({ 0: address, index }) => {
    const host = serverIn(address.replace(/(?<=\w):?[${].*/, ""));
    return host?.includes(".") && !isLoopback(host) && !NAMESPACE.test(host) ? { address, host, at: index } : [];
  });
}

export const withoutComments = (text: string) => text.replace(COMMENT_LINES, "");

/** Lists the servers that the code would send data to, each once. */
export function sendsIn(text: string): Send[] {
  const code = withoutComments(text).replace(BASE64_ADDRESS, (hidden) => decoded(hidden, "base64"));
  const sends = new Map<string, Send>();
  const barren = new Set<string>();
  const named = [...code.matchAll(NAMED_SERVER)].slice(0, MAX_MATCHES).flatMap(({ 0: whole, 1: name = "", index }) => {
    const host = serverIn(name);
    return host && !isLoopback(host) ? { address: host, host, at: index + whole.length - name.length } : [];
  });
  for (const { address, host, at } of [...addressesIn(code), ...named]) {
    if (sends.has(host)) continue;
    const isRun = DOWNLOAD_THEN_RUN.exec(code.slice(Math.max(0, at - REACH), at + REACH))?.[0].includes(address);
    if (!isRun && !flowsToSend(code, at, barren, 2)) continue;
    sends.set(host, { address, host });
    barren.clear();
  }
  for (const [, name = ""] of CONNECTIONS.flatMap((pattern) => [...code.matchAll(pattern)].slice(0, MAX_MATCHES))) {
    const host = serverIn(name);
    if (host && !isLoopback(host) && !sends.has(host)) sends.set(host, { address: host, host });
  }
  return [...sends.values()];
}
