// Where Skillguard's own code is installed. No call may change it, and the sandbox's programs start from it.
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";

let folder = resolve(dirname(fileURLToPath(import.meta.url)), "../../..");

/** Returns the folder that holds `adapters/`, `core/` and the rest. In an installed copy, that is `dist/`. */
export const codeFolder = () => folder;

/**
 * Says where a host's adapter is installed, as in `dist/adapters/hosts/openclaw`. OpenClaw runs a plugin from a
 * temporary copy of the modules that it imports, so a module's own URL does not lead to the installed code.
 */
export function setAdapterFolder(adapter: string): void {
  folder = resolve(adapter, "../../..");
}
