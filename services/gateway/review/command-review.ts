// `review: required`: the one place where a model has a say in a device command, and that only to refuse it.
import { canonical } from "../../../core/base/json.ts";
import type { Reviewer } from "../../../core/ports/reviewer.ts";
import { deny, type ToolVerdict } from "../../../core/review/verdict.ts";
import type { Command, Failure } from "../../../core/tasks/task.ts";
import type { GatewayContext } from "../runtime/context.ts";
import type { Conversations } from "./conversations.ts";

/** Of one sender's commands, with the model at once. */
const MAX_UNDERWAY = 4;

export type CommandReview = ReturnType<typeof createCommandReview>;

export function createCommandReview({ config }: GatewayContext, reviewer: Reviewer, conversations: Conversations) {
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
    /** Why the model cannot even be asked. */
    obstacles: (sender: string): Failure[] =>
      [obstacle(sender)].flatMap((reason) => (reason ? { id: "review", reason } : [])),

    async ask(command: Command): Promise<ToolVerdict> {
      const [authority, { model }] = [authorityOf(command.sender), config().review];
      if (!authority || !model) return deny("no_request", "There is no request to judge it by.");
      underway.push(command.sender);
      const ruling = await reviewer
        .justify(command, authority, model)
        .finally(() => underway.splice(underway.indexOf(command.sender), 1));
      const isStale = canonical(authority) !== canonical(authorityOf(command.sender));
      return isStale ? deny("no_request", "The user's request changed while the reviewer was asked.") : ruling;
    },
  };
}
