// A call's environment: the host's own, without its secrets, and with the sandbox's folders in place of the user's.
import { isAbsolute } from "node:path";
import { couldBe } from "../../../core/effects/engine/pattern.ts";
import type { Confinement } from "../../../core/review/confinement.ts";
import { realPath } from "../../hosts/shared/files.ts";
import type { Environment } from "../platform.ts";
import { holdsLogin, isSecretName, withoutUrlLogins } from "./logins.ts";

/** These lead to programs that act with the user's logins. */
const AGENTS =
  /^(SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|DBUS_\w+|GNOME_KEYRING_\w+|XAUTHORITY|KRB5CCNAME|TMUX|STY|VSCODE_\w*(IPC|ASKPASS)\w*|(GIT|SSH|SUDO)_ASKPASS|DOCKER_HOST)$/;
/** Tools need these to find a registry, so only the login is taken out. */
const REGISTRY = /REGISTRY|INDEX|PROXY$|MIRROR/i;

export interface Scrubbed {
  env: Environment;
  /** The names of the variables that were taken out. */
  removed: string[];
  /** The files that secret variables named, such as a cloud's key file. */
  secretFiles: string[];
}

/** Returns the user's variables without their secrets. Those that the call sets for itself are left out. */
export function scrub(given: Record<string, string | undefined>, confinement: Confinement): Scrubbed {
  const scrubbed: Scrubbed = { env: {}, removed: [], secretFiles: [] };
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined || value === confinement.env[name]) continue;
    const file = isAbsolute(value) && isSecretName(name) ? realPath(value) : undefined;
    const isGranted =
      confinement.variables.some((pattern) => couldBe(pattern, name)) ||
      (file !== undefined && confinement.agent_credentials.includes(file));
    const shown = REGISTRY.test(name) ? withoutUrlLogins(value) : value;

    if (isGranted) scrubbed.env[name] = value;
    else if (!isSecretName(name) && !AGENTS.test(name) && !holdsLogin(shown)) scrubbed.env[name] = shown;
    // Git refuses to start if one of its numbered settings has no value.
    else if (name.startsWith("GIT_CONFIG_VALUE_")) scrubbed.env[name] = "";
    else {
      scrubbed.removed.push(name);
      if (file) scrubbed.secretFiles.push(file);
    }
  }
  return scrubbed;
}
