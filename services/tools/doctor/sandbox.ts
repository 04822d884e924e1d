import { hasOurHook } from "../../../adapters/hosts/claude-code/settings.ts";
import { settingsInForce } from "../../../adapters/hosts/claude-code/settings-in-force.ts";
import { sandboxObstacle, WITHOUT_SANDBOX } from "../connect/sandbox.ts";
import { type Check, failure, ok, warning } from "./check.ts";

/** Checks that this user's shell calls can be confined, by running one. */
export const sandbox: Check = async (_home, { review }) => {
  if (review.confine === "off") return ok(`review.confine is off, so ${WITHOUT_SANDBOX.auto}`);
  const usesClaudeCode = settingsInForce(process.cwd()).some(({ settings }) => hasOurHook(settings));
  const obstacle = await sandboxObstacle(usesClaudeCode);
  if (obstacle === undefined) return ok("a trial command ran confined");
  const report = review.confine === "required" ? failure : warning;
  return report(`shell calls cannot be confined on this machine, so ${WITHOUT_SANDBOX[review.confine]}`, obstacle);
};
