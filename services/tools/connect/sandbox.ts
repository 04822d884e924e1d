// Tries the sandbox for `connect` and `doctor`, and puts into words what applies without it.
import { ownSandboxIn, settingsInForce } from "../../../adapters/hosts/claude-code/settings-in-force.ts";
import { trySandbox } from "../../../adapters/sandbox/index.ts";

/** What becomes of a shell call where no sandbox works, by the value of `review.confine`. */
export const WITHOUT_SANDBOX = {
  auto: "the containment rule applies: a shell call runs unasked only if review can show that it stays in the project",
  required: "every shell call is denied",
};

/** Resolves to why this user's shell calls cannot be confined and how to mend that, or to undefined if they can. */
export async function sandboxObstacle(usesClaudeCode: boolean): Promise<string | undefined> {
  const own = usesClaudeCode ? ownSandboxIn(settingsInForce(process.cwd())) : undefined;
  return own
    ? `Claude Code's own sandbox is on, and Skillguard's cannot start inside it. Set sandbox.enabled to false in ${own.origin}.`
    : trySandbox();
}
