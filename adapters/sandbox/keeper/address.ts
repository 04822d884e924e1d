// Where a conversation's keeper listens. Its sockets are numbered, and the highest number is the current keeper's.
//
// A keeper that has ended leaves its socket behind, and the next takes the next number. Taking a number is atomic and
// nothing is ever unlinked, so keepers that start at the same moment need no lock: exactly one of them wins.
//
// A socket's path may have only about 100 bytes. So these paths are relative, and the working folder of the process
// must be the conversation's.
import { once } from "node:events";
import { linkSync, readdirSync, rmSync } from "node:fs";
import { connect, type Server, type Socket } from "node:net";
import { codeOf } from "../../../core/base/errors.ts";

export const socketName = (number: number) => `${number}.sock`;

/** Returns the highest number that a keeper has taken, or 0. */
export function latestNumber(folder = "."): number {
  return Math.max(0, ...readdirSync(folder).map((name) => Number(/^(\d+)\.sock$/.exec(name)?.[1] ?? 0)));
}

/** Resolves to undefined if that keeper has ended. */
export async function connectTo(number: number): Promise<Socket | undefined> {
  const socket = connect(socketName(number));
  try {
    await once(socket, "connect");
    return socket;
  } catch (error) {
    if (codeOf(error) === "ECONNREFUSED" || codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Listens under this number. Resolves to false if another keeper has taken it. */
export async function takeNumber(server: Server, number: number): Promise<boolean> {
  // The socket listens before it gets its number, so a number never looks dead while its keeper lives.
  const draft = `draft-${process.pid}`;
  rmSync(draft, { force: true });
  await once(server.listen(draft), "listening");
  try {
    linkSync(draft, socketName(number));
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft);
  }
}
