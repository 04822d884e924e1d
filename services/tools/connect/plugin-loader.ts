// What the hosts that load a plugin from a file of ours have in common.
import { existsSync, readFileSync } from "node:fs";
import type { Entries } from "./connector.ts";

const HEADING = /^\S+ Written by `skillguard connect /;
const NAMED_PATH = /^(?:const )?(?:PLUGIN|NODE|CREDENTIAL) = (".*");?$/gm;

/** The entries of a file that is all ours. A file of that name which somebody else wrote is left alone. */
export const wholeFile = (textFor: (credential: string) => string): Entries => ({
  addTo(text, { credential }) {
    if (text !== "" && !HEADING.test(text)) throw new Error("Skillguard did not write it, and would replace all of it");
    return textFor(credential);
  },
  removeFrom: (text) => (HEADING.test(text) ? "" : text),
});

/** Whether `connect` wrote the file at this path. */
export const isOurLoader = (file: string) => existsSync(file) && HEADING.test(readFileSync(file, "utf8"));

/** Finds a path that a loader names and that no longer exists: the plugin's, Node's or the credential's. */
export const missingPathIn = (loader: string): string | undefined =>
  [...readFileSync(loader, "utf8").matchAll(NAMED_PATH)]
    .map(([, quoted = ""]): string => JSON.parse(quoted))
    .find((path) => !existsSync(path));

/** Whether a switch in this process's environment is on. */
export const isSwitchedOn = (variable: string) => /^(1|true|yes|on)$/i.test(process.env[variable] ?? "");
