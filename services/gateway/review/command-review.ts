// Asks a model whether the user's request justifies a device command, for policies with `review: required`.
// This is the only say that a model has in a device command, and it can only block the command.
import { canonical } from "../../../core/base/json.ts";
import type { Reviewer } from "../../../core/ports/reviewer.ts";
import { deny, type ToolVerdict } from "../../../core/review/verdict.ts";
import type { Command, Failure } from "../../../core/tasks/task.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { Conversations } from "./conversations.ts";

/** How many of one sender's commands the model may be judging at once. */
const MAX_UNDERWAY = 4;

export interface CommandReview {
  /** Says why the model cannot be asked about this sender's commands. The list is empty if it can. */
  obstacles(sender: string): Failure[];
  /** Asks the model. The verdict is a denial if the user's request changes in the meantime. */
  ask(command: Command): Promise<ToolVerdict>;
}

export function createCommandReview(
  { config }: Pick<GatewayContext, "config">,
  reviewer: Pick<Reviewer, "justify">,
  conversations: Pick<Conversations, "currentAuthority">,
): CommandReview {
  /** The sender of each command that the model is judging. */
  const underway: string[] = [];
  const hostOf = (sender: string) => config().principals.get(sender)?.host;
  const authorityOf = (sender: string) => conversations.currentAuthority(hostOf(sender) ?? "");

  function obstacle(sender: string): string | undefined {
    const host = hostOf(sender);
    if (host === undefined) return `the config names no host for ${sender}, so no request of a user's is known`;
    if (!authorityOf(sender)) return `${host} is not working on a request from its user`;
    if (!config().review.model) return "no reviewer model is configured";
    return underway.filter((id) => id === sender).length >= MAX_UNDERWAY
      ? `${sender} has too many commands under review`
      : undefined;
  }

  return {
    obstacles: (sender) => [obstacle(sender)].flatMap((reason) => (reason ? { id: "review", reason } : [])),

    async ask(command) {
      const [authority, { model }] = [authorityOf(command.sender), config().review];
      if (!authority || !model) return deny("no_request", "There is no request to judge it by.");
      underway.push(command.sender);
      const verdict = await reviewer
        .justify(command, authority, model)
        .finally(() => underway.splice(underway.indexOf(command.sender), 1));
      const isStale = canonical(authority) !== canonical(authorityOf(command.sender));
      return isStale ? deny("no_request", "The user's request changed while the reviewer was asked.") : verdict;
    },
  };
}
