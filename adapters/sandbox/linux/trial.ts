// Confines a command as a real call is confined, and explains a failure.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { messageOf } from "../../../core/base/errors.ts";
import { systemProgram } from "../programs.ts";
import { startConfined } from "../start.ts";
import { holdNamespaces } from "./namespaces.ts";
import { FILTERED_ARCHITECTURES } from "./seccomp.ts";

/** What the trial can see of the machine. */
export interface Machine {
  /** Returns the value of a kernel setting, or undefined if this kernel does not have it. */
  setting(name: string): string | undefined;
  isContainer: boolean;
  isRoot: boolean;
}

/** The usual reasons for which bubblewrap fails. The first that applies is given. */
const CAUSES: { applies(machine: Machine): boolean; advice: string }[] = [
  {
    applies: ({ setting }) => setting("user.max_user_namespaces") === "0",
    advice: "User namespaces are switched off. Switch them on: sudo sysctl user.max_user_namespaces=15000",
  },
  {
    applies: ({ setting, isRoot }) => !isRoot && setting("kernel.unprivileged_userns_clone") === "0",
    advice: "Only root may make user namespaces. Allow them: sudo sysctl kernel.unprivileged_userns_clone=1",
  },
  {
    applies: ({ isContainer }) => isContainer,
    advice:
      "This container does not allow user namespaces or a new /proc. With Docker, start it with --security-opt " +
      "seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined",
  },
  {
    applies: ({ setting, isRoot }) => !isRoot && setting("kernel.apparmor_restrict_unprivileged_userns") === "1",
    advice:
      "AppArmor restricts user namespaces, as it does from Ubuntu 24.04. Give /usr/bin/bwrap a profile with the rule " +
      "`userns,` (see docs/reference/sandbox.md), or run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
  },
];

const OTHERWISE = "Check that the kernel and any security policy allow user namespaces, and that bwrap is not setuid.";

export const adviceFor = (machine: Machine) => CAUSES.find(({ applies }) => applies(machine))?.advice ?? OTHERWISE;

/** Rejects, with the cause and its remedy, unless a confined command runs here. */
export async function tryOnLinux(): Promise<void> {
  if (!FILTERED_ARCHITECTURES.includes(process.arch))
    throw new Error(`The sandbox runs on x86-64 and ARM processors, and this one is ${process.arch}.`);
  for (const name of ["bwrap", "nsenter", "bash", "mkfifo"] as const) systemProgram(name);
  // The option is from bubblewrap 0.10, and distributions have added it to older versions as a security fix.
  if (!execFileSync(systemProgram("bwrap"), ["--help"], { encoding: "utf8" }).includes("--bind-fd"))
    throw new Error("This bubblewrap has no --bind-fd. Update it, as with: sudo apt install --only-upgrade bubblewrap");
  await runConfined().catch((error) => {
    throw new Error(`The sandbox did not start (${messageOf(error)}). ${adviceFor(thisMachine())}`);
  });
}

async function runConfined(): Promise<void> {
  const namespaces = await holdNamespaces();
  try {
    const launch = namespaces.launch(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"], "/", {});
    const command = [systemProgram("cat"), "/proc/self/status"];
    const { child } = startConfined(launch, command, ["ignore", "pipe", "pipe", "ignore"]);
    const [status, complaint] = await Promise.all([
      text(child.stdout as Readable),
      text(child.stderr as Readable),
      once(child, "exit"),
    ]);
    const isConfined = /^CapEff:\s*0+$/m.test(status) && /^Seccomp:\s*2$/m.test(status);
    if (!isConfined) throw new Error(complaint.trim() || "the command was not confined");
  } finally {
    await namespaces.close();
  }
}

function thisMachine(): Machine {
  return {
    setting(name) {
      const file = `/proc/sys/${name.replaceAll(".", "/")}`;
      return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
    },
    isContainer: ["/.dockerenv", "/run/.containerenv", "/run/systemd/container"].some((file) => existsSync(file)),
    isRoot: process.getuid?.() === 0,
  };
}
