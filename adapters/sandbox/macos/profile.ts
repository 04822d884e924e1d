// Has @anthropic-ai/sandbox-runtime write a call's Seatbelt profile. Its manager is not used, because that would start a
// second network filter, and would hand over the profile only inside a line for an unconfined shell.
import {
  type MacOSSandboxParams,
  wrapCommandWithSandboxMacOS,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import type { FileRules, Inside, Launch } from "../platform.ts";

export const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

/** The devices that ordinary programs write to. */
const DEVICES = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd", "/dev/tty", "/dev/dtracehelper"];

/** The library quotes the profile for a shell, in which an apostrophe is written '"'"'. */
const QUOTED_PROFILE = /\/sandbox-exec -p '(.*)' \/bin\/sh -c true$/s;

type Rules = Omit<MacOSSandboxParams, "command" | "binShell" | "needsNetworkRestriction">;

function profileFor(rules: Rules, workspace: string): string {
  // The library protects git's hooks and the like under the working folder, which it reads from the process.
  const before = process.cwd();
  process.chdir(workspace);
  try {
    const line = wrapCommandWithSandboxMacOS({
      ...rules,
      needsNetworkRestriction: true,
      command: "true",
      binShell: "/bin/sh",
    });
    const profile = QUOTED_PROFILE.exec(line)?.[1];
    if (!profile) throw new Error("sandbox-runtime wrote no Seatbelt profile. Install Skillguard again.");
    return profile.replaceAll(`'"'"'`, "'");
  } finally {
    process.chdir(before);
  }
}

export function launchOnMacOs(paths: FileRules["paths"], inside: Inside, filterPort?: number): Launch {
  const { workspace, cwd, temporary, extra, terminal } = inside;
  const rules: Rules = {
    readConfig: {
      denyOnly: paths.denyRead,
      allowWithinDeny: [...paths.allowRead, temporary, ...extra.map(({ from }) => from)],
    },
    writeConfig: { allowOnly: [...paths.allowWrite, temporary, ...DEVICES], denyWithinAllow: paths.denyWrite },
    // `allowLocalBinding` stays off. It would open every port of the machine, the gateway's and the devices' too.
    httpProxyPort: filterPort,
    allowUnixSockets: [temporary],
    allowPty: terminal !== undefined,
  };
  // Seatbelt cannot show a file at another path, so the variables name the real one.
  const relocate = (value: string) => extra.reduce((text, { from, to }) => text.replaceAll(to, () => from), value);
  const env = Object.fromEntries(Object.entries(inside.env).map(([name, value]) => [name, relocate(value)]));
  return { argv: [SANDBOX_EXEC, "-p", profileFor(rules, workspace)], cwd, env: { ...env, TMPDIR: temporary } };
}

/** Returns a profile that can read only the system and two folders, and write only the second. */
export function copyingProfile(from: string, to: string): string {
  const readConfig = { denyOnly: ["/"], allowWithinDeny: ["/bin", "/usr", "/System", from, to] };
  return profileFor({ readConfig, writeConfig: { allowOnly: [to], denyWithinAllow: [] } }, to);
}
