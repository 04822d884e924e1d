// Keeps the requests about one device or one fact in the order of their taps, because the network can reorder them.
import { DEADLINE_MS, NoAnswer, nextDeadline, pause } from "./api.ts";

export interface Change {
  /** What is to be changed, such as "device front_door". */
  target: string;
  /** Equal for changes that ask for the same. They need not wait for each other. */
  meaning: string;
}

/** Requests with a deadline that may still be in the network. `accepted` is false if a reply says that nothing will happen. */
const inTransit = new Set<Change & { accepted: Promise<boolean> }>();

/** Resolves when the target's other changes have arrived or no longer can. It is true if any may have been accepted. */
export async function afterOthers({ target, meaning }: Change): Promise<boolean> {
  const others = [...inTransit].filter((other) => other.target === target && other.meaning !== meaning);
  return (await Promise.all(others.map(({ accepted }) => accepted))).includes(true);
}

/** Sends a change behind the target's earlier ones, so that the last tap wins. Its deadline runs from the tap. */
export function sendInTurn<Reply>(
  change: Change,
  send: (deadline: number) => Promise<Reply>,
  isAccepted: (reply: Reply) => boolean = () => true,
): Promise<Reply> {
  const deadline = nextDeadline();
  const sending = afterOthers(change).then(() => send(deadline));
  const tooLate = pause(DEADLINE_MS);
  const accepted = sending.then(isAccepted, async (error) => {
    // A request that got no answer may still arrive, up to its deadline.
    if (error instanceof NoAnswer) await tooLate;
    return true;
  });
  const transit = { ...change, accepted };
  inTransit.add(transit);
  void accepted.then(() => inTransit.delete(transit));
  return sending;
}
