import { existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import type { Client, ConnectOptions, OperationName } from "../../client/index.ts";
import { messaging } from "../../client/messaging.ts";
import { post } from "../../client/transport/http.ts";
import { timeoutFor } from "../../client/transport/timeouts.ts";
import { codeOf, SkillguardError } from "../../core/base/errors.ts";
import { unknownNameMessage } from "../../core/base/text.ts";
import type { Globals } from "../cli/command.ts";
import { homeAt } from "../home/layout.ts";
import { readRuntimeFile } from "../home/runtime-file.ts";

export type Session = Omit<Client, "receive" | "closed">;

const connect = async (options: ConnectOptions) => (await import("../../client/index.ts")).connect(options);

function tokenIn(file: string): string | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8")).token;
  } catch {
    return undefined;
  }
}

/** Connects as the principal that the options name, for as long as `work` takes. */
export async function withClient<T>(options: Globals, work: (client: Session) => Promise<T>): Promise<T> {
  const client = await connectAs(options);
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

export async function connectAs({ home: dir, as, credential }: Globals): Promise<Session> {
  if (credential !== undefined && as !== undefined)
    throw new SkillguardError("invalid", "give --as or --credential, not both");
  if (credential !== undefined) return connect({ credential, reconnect: false });

  const home = homeAt(dir);
  const note = readRuntimeFile(home);
  const notRunning = (cause?: unknown) =>
    new SkillguardError("unavailable", `no gateway is running on ${home.dir}. Start one with: skillguard up`, {
      cause,
    });
  if (!note) throw notRunning();

  // An empty --as, as from an unset variable, must not fall back to the owner.
  const id = as ?? note.owner;
  if (!note.principals.includes(id)) {
    throw new SkillguardError(
      "invalid",
      `${unknownNameMessage("principal", id, note.principals)}\nA new one needs: skillguard reload`,
    );
  }
  if (!existsSync(home.credential(id))) {
    const advice = `It was deleted or revoked, or is on another host. For a new one: skillguard credential rotate ${id}, or for the only owner, a restart`;
    throw new SkillguardError("invalid", `the credential file of ${id} is missing. ${advice}`);
  }
  // Much the quickest way, and no other user can be listening there. What is wrong with a credential, the other way says.
  const token = existsSync(home.socket) && tokenIn(home.credential(id));
  if (token) {
    const call = (operation: OperationName, input = {}) => {
      const options = { socketPath: home.socket, signal: AbortSignal.timeout(timeoutFor(operation, input)) };
      return post(request, `http://localhost/v1/${operation}`, token, input, options).catch((cause) => {
        if (cause instanceof SkillguardError) throw cause;
        if (cause.syscall === "connect") throw notRunning(cause);
        const why = options.signal.aborted ? "did not answer in time" : "went away before it answered";
        throw new SkillguardError("unavailable", `the gateway ${why}, and may have acted on the request`, { cause });
      });
    };
    return Object.assign(messaging(id, call as Client["call"]), { close: async () => {} });
  }
  return connect({ credential: home.credential(id), url: note.mesh_url, reconnect: false }).catch((error) => {
    throw codeOf(error) === "unavailable" ? notRunning(error) : error;
  });
}

/** For a program that acts as one principal, and must never fall back to the owner's credential. */
export function ownCredential({ home, as, credential }: Globals): string {
  const file = credential ?? (as && homeAt(home).credential(as));
  if (!file) throw new SkillguardError("invalid", "name its own credential, with --credential or --as");
  if (!credential && !existsSync(file))
    throw new SkillguardError("invalid", `${as} has no credential in this home; skillguard up issues them`);
  return file;
}
