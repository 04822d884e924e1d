// Keeps the filter's open connections, so that narrower rules can cut those which they no longer allow.
import type { Socket } from "node:net";
import type { Writable } from "node:stream";
import type { Refusal } from "../refusals.ts";
import { type Grant, type Route, type Rules, refuse } from "../rules.ts";
import type { Target } from "../target.ts";

export interface Watch {
  enforce(rules: Rules): void;
  /** Takes in a new connection. If there are too many, it closes the connection and returns false. */
  admit(socket: Socket): boolean;
  /** Judges a server by the rules in force. `stream` is destroyed if later rules take a grant away. */
  judge(target: Target, stream: Writable): Promise<Route | Refusal>;
  /** Returns the server of this machine that a port inside the sandbox stands for. */
  forwardedAt(port: number): Target;
  close(): void;
}

/** Far more than package managers open. It keeps a runaway program from using up the keeper's file descriptors. */
const MAX_CONNECTIONS = 1024;

export function createWatch(): Watch {
  const sockets = new Set<Socket>();
  const uses = new Set<{ target: Target; grants: Grant[]; stream: Writable }>();
  let rules: Rules | undefined;

  return {
    enforce(next) {
      rules = next;
      for (const { target, grants, stream } of uses) {
        const left = next.grantsFor(target);
        if (!left.includes("named") && !grants.every((grant) => left.includes(grant))) stream.destroy();
      }
    },

    admit(socket) {
      socket.on("error", () => socket.destroy());
      if (sockets.size >= MAX_CONNECTIONS) socket.destroy();
      else sockets.add(socket.once("close", () => sockets.delete(socket)).setNoDelay());
      // A client may finish sending and still wait for the answer.
      socket.allowHalfOpen = true;
      return !socket.destroyed;
    },

    async judge(target, stream) {
      if (!rules) return refuse(target, "unlisted");
      // The use is noted before the name is resolved, so that rules which arrive meanwhile apply to it.
      const use = { target, grants: rules.grantsFor(target), stream };
      if (!stream.destroyed) uses.add(use);
      stream.once("close", () => uses.delete(use));
      return rules.judge(target);
    },

    // A port stays open inside after its grant has gone. It is then refused like any other server.
    forwardedAt: (port) => rules?.forwarded.get(port) ?? { name: "localhost", port },

    close() {
      rules = undefined;
      for (const socket of sockets) socket.destroy();
    },
  };
}
