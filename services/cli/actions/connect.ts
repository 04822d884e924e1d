import { resolve } from "node:path";
import { managedFile } from "../../../adapters/hosts/claude-code/folders.ts";
import type { ConnectableHost } from "../../tools/connect/hosts.ts";
import { CONNECTORS, checkRole, isManagedSettings, settingsFor, writeSettings } from "../../tools/connect/index.ts";
import { sandboxObstacle, WITHOUT_SANDBOX } from "../../tools/connect/sandbox.ts";
import { ownCredential } from "../../tools/connection.ts";
import type { Globals } from "../command.ts";
import { type Answer, warn } from "../output.ts";

export async function connect(host: ConnectableHost, options: Globals & { write?: string | true }): Promise<Answer> {
  const { role, usualFile, readsComments } = CONNECTORS[host];
  const credential = resolve(ownCredential(options));
  const { id, checked } = await checkRole(host, credential);
  if (!checked) warn(`The gateway is not running, so it was not checked that ${id} has the role ${role}.`);
  if (role === "host") await warnUnlessConfined(host);

  if (options.write === undefined) {
    const settings = settingsFor(host, credential);
    warn(`Merge this into ${usualFile()}, or repeat with --write.`);
    if (host === "claude-code") offerManagedSettings(credential);
    return { json: settings, lines: JSON.stringify(settings, null, 2).split("\n") };
  }

  const path = options.write === true ? undefined : options.write;
  const { file, changed, isPlainJson } = writeSettings(host, credential, path);
  if (!isPlainJson && !readsComments)
    warn(
      `${file} has comments or trailing commas. A host that reads only plain JSON will not load it, and so will run without Skillguard.`,
    );
  if (host === "claude-code" && !isManagedSettings(file)) offerManagedSettings(credential);
  return {
    json: { file, changed },
    lines: [changed ? `Wrote ${file}. Restart the host to use it.` : `${file} was set up already.`],
  };
}

async function warnUnlessConfined(host: ConnectableHost): Promise<void> {
  // A trial as root says nothing about the user, and could leave root's files in the user's state folder.
  if (process.env.SUDO_USER && process.getuid?.() === 0)
    return warn("The sandbox was not tried under sudo. Repeat this without sudo and --write to try it.");
  const obstacle = await sandboxObstacle(host === "claude-code");
  if (obstacle === undefined) return;
  warn(`Shell calls cannot be confined: ${obstacle}`);
  warn(`Until that is mended, ${WITHOUT_SANDBOX.auto}. With review.confine: required, ${WITHOUT_SANDBOX.required}.`);
}

function offerManagedSettings(credential: string): void {
  warn("A project can switch these hooks off with disableAllHooks. It cannot if they are in managed settings instead:");
  warn(`  sudo skillguard connect claude-code --credential '${credential}' --write '${managedFile()}'`);
  warn("Claude Code is never guarded when it is started with --bare.");
}
