// The only way out of a confined call's network. It runs outside the sandbox, and serves ports on the sandbox's own
// loopback: a filter by name, a relay to the gateway for agents, and the logins of an approved git remote.
import type { Server } from "node:net";
import { networkInterfaces } from "node:os";
import { readCredentialJson } from "../../../client/credential-file.ts";
import type { Credential } from "../../../core/protocol/credential.ts";
import type { Confinement } from "../../../core/review/confinement.ts";
import { createAgentRelay } from "./agent-relay.ts";
import { createFilter } from "./filter/index.ts";
import { upstreamProxyIn } from "./filter/upstream.ts";
import { createGitLogins, GIT_PATH } from "./git/index.ts";
import { createMachine, type Interfaces, type Resolver, systemResolver } from "./machine.ts";
import { proxyVariables } from "./proxy-variables.ts";
import { createRefusals, type Refusal } from "./refusals.ts";
import { findRegistries } from "./registries/index.ts";
import { createRules } from "./rules.ts";
import { createStandIns, type ShownFile } from "./stand-ins.ts";
import { type Environment, userSettings } from "./user-settings.ts";

export type { Refusal, ShownFile };

/** The filter's port inside the sandbox. It is below the ports that the system hands out, and no common server uses it. */
export const FILTER_PORT = 28470;

export interface NetworkOptions {
  /** The host's credential file, which says where the gateway is. */
  credential: string;
  /** A folder that no call can reach, for the files in `extra`. */
  privateFolder: string;
  /** The filter's port, where the sandbox shares the machine's loopback and `FILTER_PORT` may be taken. */
  port?: number;
  resolve?: Resolver;
  interfaces?: Interfaces;
}

/** What one call needs in order to use the network. */
export interface CallNetwork {
  /** The variables to set. They take the place of any others with the same names. */
  env: Record<string, string>;
  /** The files to show, read-only. */
  extra: ShownFile[];
  /** The ports that must be listening on the sandbox's loopback. The first is the filter's. */
  ports: number[];
}

export interface Network {
  /**
   * Puts a call's confinement in force. `env` is the user's own environment, with its secrets.
   *
   * The latest confinement holds for every process, and connections that it does not allow are cut. The calls share
   * one loopback, so a background job that kept its wider reach could lend it to a narrower call.
   */
  apply(confinement: Confinement, call: { cwd: string; env: Environment }): Promise<CallNetwork>;
  /** Answers the connections of a server that listens inside the sandbox, on one of the `ports`. */
  serve(port: number, server: Server): void;
  /** Returns what has been refused since the last look. */
  refusals(): Refusal[];
  /** Closes every server and connection. */
  close(): void;
}

export function createNetwork(options: NetworkOptions): Network {
  const { credential, port: filterPort = FILTER_PORT, resolve = systemResolver } = options;
  const machine = createMachine(resolve, options.interfaces ?? networkInterfaces);
  const refusals = createRefusals();
  const standIns = createStandIns(options.privateFolder);
  const relay = createAgentRelay({ port: filterPort, standIns, refusals });
  const git = createGitLogins(filterPort, refusals);
  const filter = createFilter(refusals, (request, response) =>
    (request.url?.startsWith(GIT_PATH) ? git : relay).answer(request, response),
  );
  const servers: Server[] = [];

  return {
    async apply(confinement, { env }) {
      // The credential is read for each call, so that a long conversation follows the gateway to a new port.
      const gateway = (await readCredentialJson(credential)) as Credential;
      const user = userSettings(confinement, env);
      const registries = findRegistries(user, confinement, standIns);
      const proxy = upstreamProxyIn(user.env);
      const rules = createRules({ confinement, gateway, registries: registries.hosts, machine, proxy });
      filter.enforce(rules);

      const gitEnv = git.open(confinement.widened?.git_remotes ?? [], user, rules);
      const agents = await relay.open(gateway, confinement.agent_credentials, env);
      return {
        env: { ...proxyVariables(filterPort, env), ...registries.env, ...agents.env, ...gitEnv },
        extra: [...registries.extra, ...agents.extra],
        ports: [...new Set([filterPort, ...rules.forwarded.keys()])],
      };
    },

    serve(port, server) {
      servers.push(server);
      server.on("connection", (socket) => (port === filterPort ? filter.accept(socket) : filter.forward(socket, port)));
    },

    refusals: refusals.take,

    close() {
      for (const server of servers.splice(0)) server.close();
      filter.close();
    },
  };
}
