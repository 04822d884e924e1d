import { MIB } from "../../core/base/sizes.ts";
import { type Address, formatAddress } from "../../core/config/listen.ts";
import { isAtLeast } from "./versions.ts";

export type TlsFiles = { cert_file: string; key_file: string };

interface Settings {
  tls?: TlsFiles;
  listen: Address;
  storeDir: string;
  sync: "interval" | "always";
  version: string;
  accounts: object;
}

/** nats-server reads JSON as well as its own syntax. The file holds public keys only. */
export function serverConfig({ listen, tls, storeDir, sync, version, accounts }: Settings): string {
  const settings = {
    server_name: "skillguard",
    listen: formatAddress({ ...listen, port: listen.port || -1 }),
    logtime: false,
    tls: tls && { ...tls, timeout: 10 },
    // Above the limit on requests, so that the gateway, and not a dropped connection, tells a client so.
    max_payload: 8 * MIB,
    jetstream: {
      store_dir: storeDir,
      max_memory_store: 0,
      // The server reserves each stream's cap against this. Those caps, and not this, bound the disk.
      max_file_store: 2 ** 50,
      sync_interval: isAtLeast(version, "2.10.0") ? { interval: "1s", always: "always" }[sync] : undefined,
    },
    accounts,
  };
  return `${JSON.stringify(settings, null, 2)}\n`;
}
