// The user's side of a host's machine. These tests never start a sandbox, so they say what the last trial of one found.
import { expect, vi } from "vitest";
import { isolated } from "../support/cli.ts";
import { folder } from "../support/files.ts";

const LAST_TRIAL = ".local/state/skillguard/sandbox/last-trial";
export const WITH_SANDBOX = { [LAST_TRIAL]: "" };

/** Makes a home folder on a machine with no sandbox, unless `files` include `WITH_SANDBOX`. */
export const homeFolder = (files = {}) => folder({ [LAST_TRIAL]: "bubblewrap is not installed.", ...files });

/** Makes such a folder the home of this process, until the test ends. */
export function useHome(files = {}, more = {}) {
  const HOME = homeFolder(files);
  for (const [name, value] of Object.entries({ ...isolated(HOME), OPENCLAW_STATE_DIR: "", ...more }))
    vi.stubEnv(name, value);
  return HOME;
}

/** Waits until a call is held, answers it as the owner, and resolves to the host's answer to that call. */
export async function asOwner(answer, home, call) {
  const holds = () => home.call("owner", "approval.list", {});
  await expect.poll(holds).toHaveLength(1);
  await home.call("owner", `approval.${answer}`, { id: (await holds())[0].id });
  return call;
}
