// Checks of how owners answer holds from their phones. Only what the config names is contacted.
import { codeOf } from "../../../core/base/errors.ts";
import { formatList } from "../../../core/base/text.ts";
import { isLoopback, isPrivate, isWildcard } from "../../../core/config/listen.ts";
import { addressOf, type NotifyTarget } from "../../../core/config/notify.ts";
import type { Config } from "../../../core/config/resolve.ts";
import { ANSWER_TEST_PATH } from "../../../core/ports/answers.ts";
import type { Home } from "../../home/layout.ts";
import { readRuntimeFile } from "../../home/runtime-file.ts";
import { answerBaseUrl } from "../notify-test.ts";
import { type Check, type CheckResult, ok, warning } from "./check.ts";

const SET_PUBLIC_URL = "Set http.public_url to an address that the phone can open, or use http.listen: tailscale";
const PROTECT_TOPIC = "Use a private topic, which only its owner can read, and give the target a token_file";

const canAnswer = ({ owner, events }: NotifyTarget) => owner !== undefined && events.includes("hold");
const hostOf = (url: string) => new URL(url).hostname.replace(/^\[|\]$/g, "");
const isAddress = (host: string) => /^[\d.]+$|:/.test(host);
const isThisMachine = (host: string) =>
  /(^|\.)localhost$/.test(host) || (isAddress(host) && (isLoopback(host) || isWildcard(host)));

/** Whether others on the way could read a request to this URL. */
function isInTheClear(url: string): boolean {
  const host = hostOf(url);
  const isSheltered = isThisMachine(host) || host.endsWith(".ts.net") || (isAddress(host) && isPrivate(host));
  return new URL(url).protocol === "http:" && !isSheltered;
}

/** Asks for a URL with no credential. Resolves to the status, or to why there was none. */
const statusOf = (url: string): Promise<number | string> =>
  fetch(url, { redirect: "manual", signal: AbortSignal.timeout(5000) }).then(
    async (response) => (await response.body?.cancel()) ?? response.status,
    (error) => String(codeOf(error.cause) ?? "no answer"),
  );

async function checkTopic(target: NotifyTarget & { ntfy: string }): Promise<CheckResult> {
  const topic = `${target.owner}'s ntfy topic`;
  const stake = `whoever reads it can approve as ${target.owner}`;
  if (isInTheClear(target.ntfy)) return warning(`${topic} is sent in plain text, and ${stake}`, "Use an https:// URL");
  // ntfy answers this path with 200 if the caller may read the topic.
  const status = await statusOf(`${addressOf(target)}/auth`);
  if (status === 401 || status === 403) return ok(`${topic} is private`);
  if (status === 200) return warning(`anyone who knows the name of ${topic} can read it, and ${stake}`, PROTECT_TOPIC);
  return warning(`${topic} may not be private (asking its server gave ${status}), and ${stake}`, PROTECT_TOPIC);
}

/** Checks that strangers cannot read the ntfy topics that get buttons. */
export const notifyTopics: Check = async (_home, { notify }) => {
  const topics = notify.filter((target) => "ntfy" in target).filter(canAnswer);
  const results = await Promise.all(topics.map(checkTopic));
  const faults = results.filter((result) => "fix" in result);
  if (faults.length > 0)
    return warning(
      faults.map(({ detail }) => detail).join("; "),
      [...new Set(faults.map(({ fix }) => fix))].join(". "),
    );
  const details = results.map(({ detail }) => detail);
  return ok(formatList(details, "and") || "no ntfy topic can answer holds");
};

/** Warns if the answer links are meant for a phone, and lead to an address that only this machine can open. */
export function checkNotLoopback(home: Home, config: Config): CheckResult {
  const answering = config.notify.filter(canAnswer);
  const isForPhone = answering.some(
    (target) => "ntfy" in target || ("webhook" in target && !isThisMachine(hostOf(target.webhook))),
  );
  const url = answerBaseUrl(home, config);
  if (!isThisMachine(hostOf(url))) return ok(`answer links lead to ${url}`);
  if (isForPhone || config.http.public_url)
    return warning(`a phone cannot reach ${url}, so links to it will not work there`, SET_PUBLIC_URL);
  return ok(`answer links lead to ${url}, which only this machine can open`);
}

/** Checks that the address in the answer links is one that a phone can reach, as far as this machine can tell. */
export const answerAddress: Check = async (home, config) => {
  const answering = config.notify.filter(canAnswer);
  if (answering.length === 0 && !config.http.public_url) return ok("no notify target can answer holds");
  const url = answerBaseUrl(home, config);
  if (isThisMachine(hostOf(url))) return checkNotLoopback(home, config);
  if (isInTheClear(url))
    return warning(`anyone on the way to ${url} can read an answer link`, "Use https://, or a tailnet address");
  if (!config.http.public_url) return ok(`answer links lead to ${url}`);
  if (!readRuntimeFile(home)) return warning(`${url} was not tried`, "Run this again while the gateway is up");

  const status = await statusOf(url + ANSWER_TEST_PATH);
  if (status === 200) return ok(`${url} reaches the gateway from this machine`);
  return warning(
    `asking for ${url}${ANSWER_TEST_PATH} gave ${status}, so a phone may not reach the gateway`,
    "Check http.public_url, and that its proxy passes /answer/ to the gateway with no login of its own",
  );
};
