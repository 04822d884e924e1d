import { writeFileSync } from "node:fs";
import type { Home } from "../../home/layout.ts";
import { meshAccounts } from "../../tools/mesh-accounts.ts";
import { type Answer, warn } from "../output.ts";

/** Prints the accounts as a section of nats-server's config, or writes that section to `out`. */
export function accounts(home: Home, out: string | undefined): Answer {
  const accounts = meshAccounts(home, { error: (_, message) => warn(message) });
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
