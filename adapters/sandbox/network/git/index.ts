// Gives an approved `git push` or fetch the user's login for its remotes, and for nothing else.
// Inside the sandbox, git runs bridge.ts as its credential helper and as its ssh. The bridge calls `answer`.
import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { singleQuoted } from "../../../../core/base/single-quoted.ts";
import { ownProgram } from "../../folders.ts";
import { answerInWords } from "../filter/answers.ts";
import type { Refusals } from "../refusals.ts";
import { type Rules, refuse } from "../rules.ts";
import type { UserSettings } from "../user-settings.ts";
import { loginFor, remoteAskedIn } from "./https.ts";
import { prepareOutside } from "./outside.ts";
import { readSshCall, runSsh, serverOf, sshRemoteOf } from "./ssh.ts";

export const GIT_PATH = "/git/";

export interface GitLogins {
  /** Opens these remotes, closes any others, and returns the variables that make git use them. */
  open(remotes: string[], user: UserSettings, rules: Rules): Record<string, string>;
  answer(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

interface Approval {
  remotes: string[];
  user: UserSettings;
  rules: Rules;
}

const BRIDGE = ownProgram("network/git/bridge.js");

/** Ends an answer with the exit code and the error output that the bridge is to give. They travel as trailers. */
function finish(response: ServerResponse, code: number, stderr: string): void {
  // Node sends trailers only after a body that was streamed.
  response.flushHeaders();
  response.addTrailers({ "exit-code": String(code), stderr: Buffer.from(stderr).toString("base64") });
  response.end();
}

export function createGitLogins(port: number, refusals: Refusals): GitLogins {
  // Where the sandbox shares the machine's loopback, other users can connect. Only the call is told this path.
  const secretPath = `${GIT_PATH}${randomBytes(24).toString("hex")}`;
  let approval: Approval | undefined;

  async function answerLogin({ remotes, user }: Approval, request: IncomingMessage, response: ServerResponse) {
    const remote = await remoteAskedIn(request, remotes);
    if (!remote) return finish(response, 0, `Skillguard's sandbox gives a login only for ${remotes.join(", ")}.\n`);
    const outside = await prepareOutside(user);
    response.write(await loginFor(remote, outside));
    finish(response, 0, outside.warning);
  }

  async function answerSsh(approved: Approval, args: string[], request: IncomingMessage, response: ServerResponse) {
    const call = readSshCall(args);
    const isApproved = call && approved.remotes.some((url) => sshRemoteOf(url) === call.remote);
    if (!isApproved) {
      const words = `Skillguard's sandbox lets ssh only fetch from or push to ${approved.remotes.join(", ")}.\n`;
      return answerInWords(response, 403, words);
    }
    const server = serverOf(call);
    if (await approved.rules.forbids(server))
      return answerInWords(response, 403, refusals.add(refuse(server, "forbidden")));
    const outside = await prepareOutside(approved.user);
    if (response.destroyed) return;
    const { code, stderr } = await runSsh(call, outside, request, response);
    finish(response, code, outside.warning + stderr);
  }

  return {
    open(remotes, user, rules): Record<string, string> {
      approval = remotes.length > 0 ? { remotes, user, rules } : undefined;
      if (!approval) return {};
      const bridge = (job: string) =>
        [process.execPath, BRIDGE, `http://127.0.0.1:${port}${secretPath}/${job}`].map(singleQuoted).join(" ");
      // The empty helper clears the list, so that git hands the login to no helper that the repository names.
      const config = ["credential.helper=", `credential.helper=!${bridge("login")}`, "credential.useHttpPath=true"];
      return {
        GIT_CONFIG_PARAMETERS: config.map(singleQuoted).join(" "),
        GIT_SSH_COMMAND: bridge("ssh"),
        GIT_SSH_VARIANT: "ssh",
      };
    },

    async answer(request, response) {
      const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
      const args = searchParams.getAll("arg");
      if (approval && pathname === `${secretPath}/ssh`) return answerSsh(approval, args, request, response);
      if (!approval || pathname !== `${secretPath}/login`)
        return answerInWords(response, 403, "No git remote is approved for this call.\n");
      // Git also asks its helper to store or erase a login. The call must do neither to the user's.
      if (args[0] === "get") await answerLogin(approval, request, response);
      else response.end();
    },
  };
}
