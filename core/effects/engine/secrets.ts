// Tells a secret from a project's file that is only named like one.
import { pathClass } from "./glob-list.ts";
import { type HostPaths, isCredential } from "./path-classes.ts";
import { baseName, isExact, isGlob, isWithin } from "./pattern.ts";
import type { VirtualFs } from "./virtual-fs.ts";

/** The sandbox hides these, so a confined call that reads one would learn only that it is empty or missing. */
const isPersonalStore = pathClass([
  ...["google-chrome", "chromium", "BraveSoftware", "microsoft-edge"].map((browser) => `.config/${browser}/`),
  ...["Google/Chrome", "Firefox", "BraveSoftware"].map((browser) => `Library/Application Support/${browser}/`),
  ".mozilla/",
]);

const TEMPLATE = /^\.env\..*\.(example|sample|template|dist)$|^\.?(example|sample|template)\.env$/;
const SOURCE_IN_SECRETS =
  /\/(src|lib|pkg|internal|packages|tests?)\/(.*\/)?secrets\/.*\.([cm]?[jt]sx?|py|go|rs|java|rb)$/;

/** Whether a path holds a secret. Only a call whose user can be asked gets the finer distinctions. */
export function isSecret(path: string, { asks, confined, workspace }: HostPaths, disk: VirtualFs): boolean {
  if (!isCredential(path)) return Boolean(confined) && isPersonalStore(path);
  if (!asks || !isWithin(workspace, path) || !isExact(path) || isGlob(path) || isCredential(workspace)) return true;
  // The sandbox hides these like any secret, so a confined call needs the yes that shows them.
  if (!confined) return !TEMPLATE.test(baseName(path)) && !SOURCE_IN_SECRETS.test(path.slice(workspace.length));
  // A package may be called `token` or `credentials`.
  return isCredential(`${path}/_`) || disk.look(path, "place")?.kind !== "folder";
}
