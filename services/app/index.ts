// Wires a home's parts together and starts them in order.
// `up`, the demo and the tests all run a home through here.
import { realpathSync } from "node:fs";
import { SkillguardError } from "../../core/base/errors.ts";
import { canonical } from "../../core/base/json.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { Clock } from "../../core/ports/clock.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Endpoints, Verifier } from "../../core/protocol/credential.ts";
import type { Output } from "../../core/protocol/operations/index.ts";
import { startGateway } from "../gateway/index.ts";
import { readConfig } from "../home/config.ts";
import { openKeyring, withoutKeysOf } from "../home/keyring.ts";
import type { Home } from "../home/layout.ts";
import { removeRuntimeFile, writeRuntimeFile } from "../home/runtime-file.ts";
import { secretsIn } from "../home/secrets.ts";
import { readTls } from "../home/tls.ts";
import { startHttp } from "../http/index.ts";
import { startMesh } from "../mesh/index.ts";
import { createNotifier } from "../notify/index.ts";
import { createReviewer } from "../reviewer/index.ts";
import { DASHBOARD, VERSION } from "../system/installation.ts";
import { createChangeQueue } from "./changes.ts";
import { createCredentials } from "./credentials.ts";
import { acquireHome } from "./home-lock.ts";
import { openTailnet, publicUrl } from "./listeners.ts";
import { createLocalAdapters } from "./local-adapters.ts";
import { openStorage, verifiersAtStart } from "./storage.ts";
import { createTeardown, type Teardown } from "./teardown.ts";

interface RunningHome {
  status(): Output<"status">;
  stop(): Promise<void>;
}

export async function runHome(home: Home, clock: Clock, log: Log): Promise<RunningHome> {
  const teardown = createTeardown(log);
  try {
    return { ...(await start(home, clock, log, teardown)), stop: teardown.run };
  } catch (error) {
    await teardown.run();
    throw error;
  }
}

async function start(home: Home, clock: Clock, log: Log, teardown: Teardown) {
  const first = readConfig(home);
  const tls = readTls(first, home.dir);
  teardown.add(acquireHome(home));
  removeRuntimeFile(home);
  teardown.add(() => removeRuntimeFile(home));
  const { store, marks } = openStorage(home, clock, log, teardown);

  const prepare = (config: Config, known = store.verifiers.all()) => ({
    config,
    ...openKeyring(home, config, known),
  });
  let setup = prepare(first, verifiersAtStart(store, marks));
  const mesh = await startMesh(home.mesh, setup, log, tls);
  teardown.add(mesh.stop);
  // An outside cluster still has the mail of the home that a restore has replaced.
  if (store.audit.list({ limit: 1 })[0]?.kind === "restored") await mesh.emptyInboxes();

  const adapters = createLocalAdapters(home, log);
  let started = false;
  const { change, ...changes } = createChangeQueue({ retire: adapters.retire, adopt, announce }, log);

  const baseUrl = (): string => publicUrl(first, http, tls);
  const entrance = () => ({ url: baseUrl(), pin: tls?.fingerprint });
  const credentials = createCredentials({ home, store, clock, config: () => setup.config, entrance, replace });
  const gateway = startGateway(
    {
      store,
      marks,
      mailboxes: mesh.mailboxes,
      clock,
      log,
      reviewer: createReviewer(store.profiles, secretsIn(home.dir)),
      notifier: createNotifier(secretsIn(home.dir), log),
      homeDir: realpathSync(home.dir),
      baseUrl,
      host: { status, reload: (_, caller) => change(caller.id, reread), ...credentials.handlers },
    },
    setup,
  );
  teardown.add(gateway.stop);
  const http = await startHttp(first.http, tls, {
    ...gateway,
    version: VERSION,
    dashboardDir: DASHBOARD,
    isReady: () => started && status().ready,
    join: async (request) => ({ id: await credentials.join(request), ...endpoints, mesh_is_beside: !first.mesh.url }),
  });
  teardown.add(http.stop);
  const urls = { mesh_url: mesh.url, http_url: http.url };
  const endpoints: Endpoints = { ...urls, tls: tls?.trust };
  teardown.add(await mesh.serve(gateway.dispatch, gateway.keyOf));
  // Commands fall back on the mesh where there can be no socket, as when the path is too long for one.
  if (Buffer.byteLength(home.socket) < 100) await http.listenAt(home.socket).catch(() => {});
  teardown.add(openTailnet(first, http, mesh, log));
  teardown.add(adapters.stop);
  teardown.add(changes.stop);

  async function publish(): Promise<void> {
    const { config, verifiers } = setup;
    writeRuntimeFile(home, {
      pid: process.pid,
      owner: config.owners[0] ?? "",
      principals: [...verifiers.keys()],
      ...urls,
    });
    await adapters.startMissing(setup);
  }

  function status(): Output<"status"> {
    const trouble = store.trouble();
    const parts = [
      { name: "gateway", ready: started, detail: gateway.whyFrozen() },
      { name: "store", ready: trouble === undefined, detail: trouble },
      { name: "mesh", ready: mesh.mailboxes.isReachable(), detail: `nats-server ${mesh.version}` },
      ...adapters.parts(),
    ];
    return {
      ready: parts.every((part) => part.ready),
      version: VERSION,
      frozen: gateway.isFrozen(),
      observing: gateway.isObserving(),
      clock_synchronised: clock.synchronised(),
      ...urls,
      parts: [...parts, ...gateway.remoteAdapters()],
    };
  }

  function reread(): typeof setup {
    const config = readConfig(home);
    const fixed = (["http", "mesh", "tls"] as const).find((key) => canonical(config[key]) !== canonical(first[key]));
    if (fixed) throw new SkillguardError("invalid", `a change to ${fixed} needs a restart, so nothing was reloaded`);
    gateway.vet(config);
    return prepare(config);
  }

  function replace(id: string, verifier: Verifier | undefined, actor: string): Promise<unknown> {
    return change(actor, () => {
      if (verifier?.status === "revoked") return { ...setup, ...withoutKeysOf(id, home, setup.verifiers) };
      const known = store.verifiers.all();
      if (verifier) known.set(id, verifier);
      else known.delete(id);
      return prepare(setup.config, known);
    });
  }

  function adopt(next: typeof setup, actor: string): Output<"reload"> {
    const changed = gateway.reconfigure(next, actor);
    setup = next;
    next.save(endpoints);
    return changed;
  }

  /** A change stands whatever the broker says, so the adapters that it stopped must not be left down. */
  async function announce(): Promise<void> {
    try {
      await mesh.apply(setup);
    } finally {
      await publish();
    }
  }

  setup.save(endpoints);
  const ready = publish();
  changes.waitFor(ready);
  await ready;
  started = true;
  return { status };
}
