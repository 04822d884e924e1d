// The login for an approved http(s) remote. It comes from the user's credential helpers, and only once git needs it.
import type { IncomingMessage } from "node:http";
import { askGit, type Outside } from "./outside.ts";

const MAX_QUESTION_BYTES = 64 * 1024;
/** A helper may also give a refresh token, which outlasts the call and which git does not need. */
const NEEDED_FIELDS = /^(username|password)=.*\n/gm;

/** Returns a text that is the same for every spelling of one repository's URL. */
function repositoryAt(url: string): string | undefined {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/(\.git)?\/*$/, "");
}

/** Returns the approved remote that git asks about, in the format of git-credential(1). */
export async function remoteAskedIn(request: IncomingMessage, remotes: string[]): Promise<string | undefined> {
  let question = "";
  for await (const bytes of request) if (question.length < MAX_QUESTION_BYTES) question += bytes;
  const field = (name: string) => new RegExp(`^${name}=(.*)$`, "m").exec(question)?.[1] ?? "";
  const asked = repositoryAt(`${field("protocol")}://${field("host")}/${field("path")}`);
  return asked && remotes.find((remote) => repositoryAt(remote) === asked);
}

/** Returns the user's login, as a credential helper prints it. The helpers are asked about the approved URL alone. */
export async function loginFor(remote: string, { options }: Outside): Promise<string> {
  // Parsing drops any line break, with which a URL could ask a second question.
  const answer = await askGit(options, ["credential", "fill"], `url=${new URL(remote).href}\n\n`);
  return answer.match(NEEDED_FIELDS)?.join("") ?? "";
}
