import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startAdapter } from "../../../adapters/devices/index.ts";
import { readCredential } from "../../../client/credential.ts";
import { type Client, connect } from "../../../client/index.ts";
import { codeOf, messageOf, SkillguardError } from "../../../core/base/errors.ts";
import { loadAdapterConfig } from "../../../core/config/load.ts";
import type { Log } from "../../../core/ports/log.ts";
import { readText } from "../../home/files.ts";
import { homeAt } from "../../home/layout.ts";
import { createLog } from "../../system/log.ts";
import type { LogLevel } from "../../system/log-levels.ts";
import { ownCredential } from "../../tools/connection.ts";
import type { Globals } from "../command.ts";
import { interruption } from "../interruption.ts";
import { logFormat } from "../output.ts";

const RETRY_MS = 1000;

export interface AdapterOptions extends Globals {
  config?: string;
  url?: string;
  logLevel: LogLevel;
}

/** Runs one adapter until it is interrupted, loses the gateway for good, or is replaced by a newer run. */
export async function runAdapter(options: AdapterOptions): Promise<undefined> {
  const home = homeAt(options.home);
  const credential = await readCredential(ownCredential(options));
  if (options.credential && !options.config)
    throw new SkillguardError("invalid", "with --credential, give --config too");
  const file = resolve(options.config ?? home.config);
  const config = loadAdapterConfig(readText(file), file, credential.id);

  if (file === home.config && !config.remote) {
    throw new SkillguardError(
      "invalid",
      `${credential.id} runs inside skillguard up. To run it apart, give it remote: true`,
    );
  }

  const log = createLog(options.logLevel, logFormat(options.json));
  const stopping = new AbortController();
  const interrupted = interruption().then(() => stopping.abort());
  // The adapter starts before it connects, so that a relay left on by a crash is switched off even with the gateway down.
  const adapter = startAdapter(config, dirname(file), log);
  let client: Client | undefined;
  try {
    const isServing = await retryWhileUnavailable(stopping.signal, log, async () => {
      client ??= await connect({ credential, url: options.url });
      const { role } = await client.call("hello");
      if (role !== "adapter")
        throw new SkillguardError("invalid", `${client.id} has the role ${role}, and is no adapter`);
      await adapter.serve(client);
    });
    if (!isServing || !client) return;
    log.info({ event: "ready" }, `the adapter ${client.id} is ready`);
    const replaced = adapter.superseded.then(
      () => new SkillguardError("unavailable", "a newer run of this adapter has taken over"),
    );
    const fault = await Promise.race([interrupted, client.closed, replaced]);
    if (fault) throw fault;
  } finally {
    await adapter.stop();
    await client?.close();
  }
}

/** Repeats `work` for as long as it fails because the gateway is unavailable. Resolves to false if aborted first. */
async function retryWhileUnavailable(signal: AbortSignal, log: Log, work: () => Promise<void>): Promise<boolean> {
  for (let lastLogged = ""; !signal.aborted; await sleep(RETRY_MS)) {
    try {
      await work();
      return true;
    } catch (error) {
      if (codeOf(error) !== "unavailable") throw error;
      if (messageOf(error) !== lastLogged) log.warn({ event: "link_down" }, `${messageOf(error)}; trying again`);
      lastLogged = messageOf(error);
    }
  }
  return false;
}
