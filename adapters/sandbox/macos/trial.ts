// Confines a command as a real call is confined, and checks that Seatbelt refuses it a file.
import { once } from "node:events";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { startConfined } from "../start.ts";
import { launchOnMacOs } from "./profile.ts";

const HIDDEN = "/private/etc/hosts";

/** Rejects, with the cause and its remedy, unless a confined command runs here. */
export async function tryOnMacOs(): Promise<void> {
  const paths = { allowRead: [], allowWrite: [], denyRead: [HIDDEN], denyWrite: [] };
  const launch = launchOnMacOs(paths, { workspace: "/usr", cwd: "/", env: {}, temporary: "/private/tmp", extra: [] });
  const command = ["/bin/sh", "-c", `/bin/cat ${HIDDEN} 2>/dev/null || echo refused`];
  const { child } = startConfined(launch, command, ["ignore", "pipe", "pipe", "ignore"]);
  const [answer, complaint] = await Promise.all([
    text(child.stdout as Readable),
    text(child.stderr as Readable),
    once(child, "exit"),
  ]);
  if (answer === "refused\n") return;
  throw new Error(
    `The sandbox did not start (${complaint.trim() || "the command was not confined"}). ` +
      "Seatbelt cannot be nested, so switch off any other sandbox around the host's commands.",
  );
}
