import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadPolicy } from "@open-policy-agent/opa-wasm";
import { type Engine, UNLOCK } from "./engine.ts";

const REGO = `package door
import rego.v1

age := input.now - input.state.presence_observed_at
is_fresh if { age >= 0; age < 30 }

failed contains "issuer" if not input.state.lease.issuer == "owner"
failed contains "grantee" if not input.state.lease.grantee == input.envelope.sender_id
failed contains "scope" if not "${UNLOCK}" in input.state.lease.scope
failed contains "commit" if not input.state.lease.base_commit == input.state.current_commit
failed contains "source" if not input.state.presence_source in {"phone"}
failed contains "fresh" if not is_fresh
failed contains "mode" if input.state.deny_mode in {"vacation", "lockdown"}
`;

/** Compiles the policy for opa-wasm. Returns undefined if the `opa` program is not installed. */
export async function opa(dir: string): Promise<Engine | undefined> {
  if (spawnSync("opa", ["--help"]).error) return undefined;
  writeFileSync(join(dir, "door.rego"), REGO);
  execFileSync("opa", ["build", "--target", "wasm", "--entrypoint", "door/failed", "door.rego"], { cwd: dir });
  const wasm = execFileSync("tar", ["-xzOPf", "bundle.tar.gz", "/policy.wasm"], { cwd: dir });
  const policy = await loadPolicy(wasm);
  return (input) => policy.evaluate(input)[0].result;
}
