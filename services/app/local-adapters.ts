import { isDeepStrictEqual } from "node:util";
import { startAdapter } from "../../adapters/devices/index.ts";
import { connect } from "../../client/index.ts";
import type { AdapterConfig } from "../../core/config/schema.ts";
import type { Log } from "../../core/ports/log.ts";
import type { ConfigAndKeys, Verifier } from "../../core/protocol/credential.ts";
import type { Home } from "../home/layout.ts";

interface Running {
  config: AdapterConfig;
  verifier: Verifier | undefined;
  troubles(): string[];
  stop(): Promise<void>;
}

/** The adapters that run inside `up`. They connect like any other client, with a credential of their own. */
export function createLocalAdapters(home: Home, log: Log) {
  const running = new Map<string, Running>();
  let wanted: [string, AdapterConfig][] = [];

  async function start(id: string, config: AdapterConfig): Promise<Pick<Running, "troubles" | "stop">> {
    const client = await connect({ credential: home.credential(id) });
    const adapter = startAdapter(config, home.dir, log);
    const stop = () => adapter.stop().finally(client.close);
    try {
      await adapter.serve(client);
      void adapter.superseded.then(() =>
        log.error({ event: "adapter_twice" }, `the adapter ${id} also runs elsewhere`),
      );
      return { troubles: adapter.troubles, stop };
    } catch (error) {
      await stop();
      throw error;
    }
  }

  async function stopWhere(isDone: (id: string, adapter: Running) => boolean): Promise<void> {
    const done = [...running].filter(([id, adapter]) => isDone(id, adapter));
    for (const [id] of done) running.delete(id);
    await Promise.all(done.map(([, adapter]) => adapter.stop()));
  }

  return {
    /** Stops those that cannot go on as they are. */
    retire: ({ config, verifiers }: ConfigAndKeys) =>
      stopWhere(
        (id, was) =>
          !isDeepStrictEqual(was.config, config.adapters.get(id)) ||
          !isDeepStrictEqual(was.verifier, verifiers.get(id)),
      ),

    async startMissing({ config, verifiers }: ConfigAndKeys): Promise<void> {
      wanted = [...config.adapters].filter(([, { remote }]) => !remote);
      for (const [id, section] of wanted) {
        if (!running.has(id))
          running.set(id, { config: section, verifier: verifiers.get(id), ...(await start(id, section)) });
      }
    },

    /** One whose devices are out of reach is ready all the same: it answers their commands, as failed. */
    parts: () =>
      wanted.map(([id]) => ({
        name: `adapter ${id}`,
        ready: running.has(id),
        detail: running.get(id)?.troubles().join("; "),
      })),
    stop: () => stopWhere(() => true),
  };
}
