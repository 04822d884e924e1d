// Takes an owner's answer from a notification: a request to an answer link, or a tap in Home Assistant's app.
// The answer goes through the same operations as one from the command line, so the same rules and records apply.
import { codeOf, messageOf } from "../../../core/base/errors.ts";
import { describeProgress, waitsForOthers } from "../../../core/base/hold-progress.ts";
import { addressOf } from "../../../core/config/notify.ts";
import type { AnswerReply, Answers, Choice } from "../../../core/ports/answers.ts";
import type { Notifier, Tap } from "../../../core/ports/notifier.ts";
import type { Output } from "../../../core/protocol/operations/index.ts";
import type { Dispatch } from "../../../core/protocol/operations/wire.ts";
import type { GatewayContext } from "../runtime/context.ts";
import { type Announcements, choicesOf, type Link } from "./announcements.ts";
import type { Ending } from "./endings.ts";
import { linesAbout } from "./hold-messages.ts";
import type { PendingHold } from "./pending-hold.ts";

/** How often, in seconds, a phone is told that a button is unknown. Any user of Home Assistant can invent a tap. */
const UNKNOWN_TAP_EVERY = 60;

const NOTHING = "Your answer did nothing";
const ELSEWHERE = "To see what is waiting, open the dashboard, or run: skillguard approval list";

const UNKNOWN: AnswerReply = {
  result: "unknown",
  message: `This button or link is not valid, or the gateway has restarted since it was sent. ${ELSEWHERE}`,
};
const NO_LONGER_YOURS: AnswerReply = {
  result: "forbidden",
  message: `This button or link no longer works, because its owner's credential or notify target has changed. ${ELSEWHERE}`,
};
const ANOTHER_USER =
  "An answer came from a Home Assistant user whom this phone does not belong to, and did nothing. If it was yours, add this phone to your person in Home Assistant.";

const tooLate = ({ how }: Ending): AnswerReply => ({ result: "ended", message: `It is too late to answer: ${how}.` });

interface Deps {
  announcements: Announcements;
  notifier: Pick<Notifier, "send" | "onTap">;
  dispatch: Dispatch;
}

export function takeAnswers(
  { clock, log, config }: Pick<GatewayContext, "clock" | "log" | "config">,
  { announcements, notifier, dispatch }: Deps,
): Answers {
  let unknownTapAt = -Infinity;

  /** Returns the hold that a link may answer now, or else the reply that says why it may not. */
  function admit(link: Link): PendingHold | AnswerReply {
    if (!link.isValid()) return NO_LONGER_YOURS;
    const state = announcements.holdOf(link);
    return "status" in state ? tooLate(state) : state;
  }

  async function decide({ owner }: Link, choice: Choice, { hold, describe }: PendingHold): Promise<AnswerReply> {
    const { request, quote } = describe();
    if (choice === "approve" && waitsForOthers(hold, owner))
      return { result: "repeated", message: "You have approved this already. It waits for another owner." };

    const body = Buffer.from(JSON.stringify({ id: hold.id }));
    const output = await dispatch({ principal: owner, via: "token" }, `approval.${choice}`, body);
    if (choice === "reject") return { result: "rejected", message: `Rejected: ${request}` };

    const answer = output as Output<"approval.approve">;
    if (answer.approved) return { result: "approved", message: `Approved: ${request}` };
    if (answer.failed.length === 0) {
      const message = `Approvals: ${describeProgress(answer)}. It waits for another owner.`;
      return { result: "counted", message };
    }
    const reasons = answer.failed.map(({ reason }) => quote(reason)).join("; ");
    return { result: "blocked", message: `${NOTHING}, because ${reasons}. You can approve once that has changed.` };
  }

  async function answer(link: Link, choice: Choice): Promise<AnswerReply> {
    const admitted = admit(link);
    if ("result" in admitted) return admitted;
    return decide(link, choice, admitted).catch((error): AnswerReply => {
      const state = codeOf(error) === "not_found" && announcements.holdOf(link);
      if (state && "status" in state) return tooLate(state);
      return { result: "unavailable", message: `${NOTHING}: ${messageOf(error)}. Try again, or reject it.` };
    });
  }

  /** ntfy shows only the status of a reply, and Home Assistant's app shows nothing. So a refusal is also sent as a push. */
  async function give(link: Link, choice: Choice): Promise<AnswerReply> {
    const reply = await answer(link, choice);
    const { result, message } = reply;
    const fields = { event: "hold_answer", owner: link.owner, seq: link.subject.seq, choice, result };
    log.info(fields, `${link.owner} answered a hold from a notification: ${result}`);

    const hasCounted = result === "approved" || result === "rejected" || result === "counted";
    if (hasCounted) announcements.holdOf(link);
    else if (!("webhook" in link.target)) announcements.remark(link, message);
    return reply;
  }

  function onTap({ token, choice, from }: Tap): void {
    const link = announcements.findLink(token);
    if (!link) {
      if (clock.monotonic() - unknownTapAt < UNKNOWN_TAP_EVERY) return;
      unknownTapAt = clock.monotonic();
      const text = { title: "Skillguard: nothing was done", message: UNKNOWN.message };
      notifier.send({ event: "hold_update", priority: "normal", at: clock.now(), ...text }, from);
    } else if (from.some((target) => addressOf(target) === addressOf(link.target))) void give(link, choice);
    else {
      log.warn({ event: "hold_answer_refused", seq: link.subject.seq }, `another user tapped ${link.owner}'s button`);
      announcements.remark(link, ANOTHER_USER);
    }
  }
  // A phone may still show buttons from before a crash, so taps are listened for from the start.
  notifier.onTap(onTap, config().notify);

  return {
    look(token) {
      const link = announcements.findLink(token);
      if (!link) return UNKNOWN;
      const admitted = admit(link);
      if ("result" in admitted) return admitted;
      const question = { lines: linesAbout(admitted), choices: choicesOf(link, admitted) };
      return { result: "waiting", message: `You are answering as ${link.owner}.`, question };
    },

    async give(token, choice) {
      const link = announcements.findLink(token);
      return link ? give(link, choice) : UNKNOWN;
    },
  };
}
