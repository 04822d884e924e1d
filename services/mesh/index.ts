// NATS: the embedded server or an outside one, an account per principal, the mailboxes, and operations as requests.
// The gateway is the only client of its account, and so the only one that can write to an inbox.
import { jetstreamManager } from "@nats-io/jetstream";
import { AuthorizationError, connect, type NatsConnection } from "@nats-io/transport-node";
import { watchConnection } from "../../client/transport/connection-state.ts";
import { reconnectEvery } from "../../client/transport/reconnect-options.ts";
import { tlsOptionsFor } from "../../client/transport/tls-options.ts";
import { messageOf, SkillguardError } from "../../core/base/errors.ts";
import { type Address, urlOf } from "../../core/config/listen.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Mailboxes } from "../../core/ports/mailboxes.ts";
import type { ConfigAndKeys, Credential } from "../../core/protocol/credential.ts";
import type { Dispatch } from "../../core/protocol/operations/wire.ts";
import { accountsFor } from "./accounts.ts";
import { gatewayKey } from "./gateway-key.ts";
import { createLanes, type Lanes } from "./lanes.ts";
import { createMailboxes } from "./mailboxes.ts";
import { startServer } from "./server.ts";
import type { TlsFiles } from "./server-config.ts";
import { createStreamKeeper } from "./stream-keeper.ts";
import { emptyInboxes } from "./streams.ts";
import { serveOperations } from "./transport.ts";
import { watchForHang } from "./watchdog.ts";

/** Long enough for a cluster that has just started to elect its leaders. */
const CLUSTER_ATTEMPTS = 15;

export interface Mesh {
  url: string;
  /** Of our own server. */
  address?: Address;
  version: string;
  mailboxes: Mailboxes;
  /** Resolves to the way to stop serving. */
  serve(dispatch: Dispatch, keyOf: (id: string) => string | undefined): Promise<() => void>;
  apply(setup: ConfigAndKeys): Promise<void>;
  emptyInboxes(): Promise<void>;
  stop(): Promise<void>;
}

export async function startMesh(
  dir: string,
  setup: ConfigAndKeys,
  log: Log,
  tls?: { files: TlsFiles; trust: Credential["tls"] },
): Promise<Mesh> {
  const { mesh } = setup.config;
  const key = gatewayKey(dir, mesh.url !== undefined);
  const accountsOf = ({ config, verifiers }: ConfigAndKeys) => accountsFor(config, verifiers, key.publicKey);
  const server = mesh.url ? undefined : await startServer(dir, { ...mesh, tls: tls?.files }, accountsOf(setup), log);
  const servers = server ? [urlOf(tls ? "tls" : "nats", server.address)] : (mesh.url ?? []);
  let connection: NatsConnection | undefined;
  let lanes: Lanes | undefined;
  let stopWatching = () => {};

  async function stop(): Promise<void> {
    stopWatching();
    await lanes?.close();
    await connection?.close();
    await server?.stop();
  }

  const dial = () =>
    connect({
      servers,
      authenticator: key.authenticator,
      tls: server && tlsOptionsFor(tls?.trust),
      maxReconnectAttempts: -1,
      ...reconnectEvery(100, () => performance.now()),
      pingInterval: server ? undefined : 5000,
      noAsyncTraces: true,
    });

  try {
    const link = await dial();
    connection = link;
    const manager = await jetstreamManager(link, { checkAPI: false });
    const attempts = server ? 1 : CLUSTER_ATTEMPTS;
    const keeper = createStreamKeeper(manager, setup, log);
    const isConnected = watchConnection(link, {
      onReconnect() {
        if (server) void keeper.mendPatiently(() => link.isClosed());
      },
    });
    if (server) stopWatching = watchForHang(link, isConnected, server.endHung);
    await (server ? keeper.mend() : keeper.sync(setup, attempts));

    return {
      url: servers.join(),
      address: server?.address,
      version: link.info?.version ?? "",
      mailboxes: createMailboxes(link, manager, () => isConnected() && !link.isClosed()),
      async serve(dispatch, keyOf) {
        lanes = createLanes(dial, (lane, role) => serveOperations(lane, role, dispatch, keyOf));
        await lanes.setSubscriptions(setup.config);
        return lanes.stop;
      },
      emptyInboxes: () => emptyInboxes(manager),
      async apply(next) {
        await server?.setAccounts(accountsOf(next));
        await lanes?.setSubscriptions(next.config);
        await keeper.sync(next, attempts);
      },
      stop,
    };
  } catch (cause) {
    await stop();
    if (cause instanceof SkillguardError) throw cause;
    const advice =
      cause instanceof AuthorizationError ? ". Give its servers the file that skillguard mesh accounts writes" : "";
    throw new SkillguardError("unavailable", `cannot use NATS at ${servers.join()}: ${messageOf(cause)}${advice}`, {
      cause,
    });
  }
}
