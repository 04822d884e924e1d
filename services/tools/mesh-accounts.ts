import { existsSync, mkdirSync } from "node:fs";
import { SkillguardError } from "../../core/base/errors.ts";
import { urlOf } from "../../core/config/listen.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Verifier } from "../../core/protocol/credential.ts";
import { GATEWAY } from "../../core/protocol/names.ts";
import { replaceVerifiers } from "../gateway/principals/credentials.ts";
import { createJournal } from "../gateway/runtime/journal.ts";
import { readConfig } from "../home/config.ts";
import { openKeyring } from "../home/keyring.ts";
import type { Home } from "../home/layout.ts";
import { accountsFor } from "../mesh/accounts.ts";
import { gatewayKey } from "../mesh/gateway-key.ts";
import { lockHome, openStore } from "../store/index.ts";

/**
 * Returns every principal's verifier. If no gateway is running, this first issues any missing credentials: the gateway
 * cannot start until the outside server has the accounts, and the accounts need the keys.
 */
function currentVerifiers(home: Home, config: Config, log: Pick<Log, "error">): ReadonlyMap<string, Verifier> {
  mkdirSync(home.data, { recursive: true, mode: 0o700 });
  const unlock = lockHome(home.lock);
  const store = openStore(home.store, { readonly: !unlock && existsSync(home.store) });
  try {
    if (!unlock) return store.verifiers.all();
    const { verifiers, save } = openKeyring(home, config, store.verifiers.all());
    const journal = createJournal(store, { now: () => Date.now() / 1000 }, log);
    journal.write("synced", () => replaceVerifiers({ store, journal }, verifiers, GATEWAY));
    save({
      mesh_url: config.mesh.url?.join() ?? "",
      http_url: urlOf(config.tls ? "https" : "http", config.http.listen),
    });
    return verifiers;
  } finally {
    store.close();
    unlock?.();
  }
}

/** Returns the NATS accounts that an outside server needs for this home. They hold public keys only. */
export function meshAccounts(home: Home, log: Pick<Log, "error">): object {
  const config = readConfig(home);
  if (!config.mesh.url)
    throw new SkillguardError("invalid", "this is for an outside server, and the config has no mesh.url");
  return accountsFor(config, currentVerifiers(home, config, log), gatewayKey(home.mesh, true).publicKey);
}
