// Copies files between two folders that calls can write. The copy runs in a sandbox that has only those folders and the
// system's programs, so a link that a background job swaps in can lead it nowhere.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { systemProgram } from "../programs.ts";

const SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/nix/store", "/run/current-system"];

export async function copyConfined(names: string[], from: string, to: string): Promise<void> {
  const present = names.filter((name) => lstatSync(join(from, name), { throwIfNoEntry: false }));
  if (present.length === 0) return;
  const sandbox = [
    ...["--unshare-all", "--cap-drop", "ALL", ...SYSTEM.flatMap((path) => ["--ro-bind-try", path, path])],
    ...["--ro-bind", from, "/from", "--bind", to, "/to"],
  ];
  const sources = present.map((name) => `/from/${name}`);
  const copy = [systemProgram("cp"), "--archive", "--update", "--remove-destination", ...sources, "/to"];
  // A file that cannot be copied is simply missing for the call, which then says so itself.
  await once(spawn(systemProgram("bwrap"), [...sandbox, "--", ...copy], { env: {}, stdio: "ignore" }), "exit");
}
