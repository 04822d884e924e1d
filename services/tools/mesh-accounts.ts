import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { SkillguardError } from "../../core/base/errors.ts";
import { urlOf } from "../../core/config/listen.ts";
import type { Config } from "../../core/config/resolve.ts";
import type { Verifier } from "../../core/protocol/credential.ts";
import { GATEWAY } from "../../core/protocol/names.ts";
import { type Answer, warn } from "../cli/output.ts";
import { replaceVerifiers } from "../gateway/principals/credentials.ts";
import { createJournal } from "../gateway/runtime/journal.ts";
import { readConfig } from "../home/config.ts";
import { openKeyring } from "../home/keyring.ts";
import type { Home } from "../home/layout.ts";
import { accountsFor } from "../mesh/accounts.ts";
import { gatewayKey } from "../mesh/gateway-key.ts";
import { lockHome, openStore } from "../store/index.ts";

/** A running gateway has issued every credential. With none running, that has to be done here, or it could never start. */
function currentVerifiers(home: Home, config: Config): ReadonlyMap<string, Verifier> {
  mkdirSync(home.data, { recursive: true, mode: 0o700 });
  const release = lockHome(home.lock);
  const store = openStore(home.store, { readonly: !release && existsSync(home.store) });
  try {
    if (!release) return store.verifiers.all();
    const { verifiers, save } = openKeyring(home, config, store.verifiers.all());
    const journal = createJournal(store, { now: () => Date.now() / 1000 }, { error: (_, message) => warn(message) });
    journal.write("synced", () => replaceVerifiers({ store, journal }, verifiers, GATEWAY));
    save({
      mesh_url: config.mesh.url?.join() ?? "",
      http_url: urlOf(config.tls ? "https" : "http", config.http.listen),
    });
    return verifiers;
  } finally {
    store.close();
    release?.();
  }
}

export function writeAccounts(home: Home, out: string | undefined): Answer {
  const config = readConfig(home);
  if (!config.mesh.url)
    throw new SkillguardError("invalid", "this is for an outside server, and the config has no mesh.url");
  const accounts = accountsFor(config, currentVerifiers(home, config), gatewayKey(home.mesh, true).publicKey);
  const lines = [
    "# From skillguard mesh accounts. It holds public keys only.",
    ...`accounts: ${JSON.stringify(accounts, null, 2)}`.split("\n"),
  ];
  if (out === undefined) return { json: { accounts }, lines };
  writeFileSync(out, `${lines.join("\n")}\n`);
  return {
    json: { file: out },
    lines: [`Wrote ${out}. Copy it to each server, and reload that twice: a new account needs both.`],
  };
}
