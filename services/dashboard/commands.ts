// Sends device commands as whoever is signed in. They pass through policy like any other.
import type { JsonObject } from "../../core/base/json.ts";
import type { Failure, Receipt } from "../../core/tasks/task.ts";
import { call, DEADLINE_MS, nextDeadline, pause } from "./api.ts";

export interface Command {
  sender: string;
  device: string;
  verb: string;
  args: JsonObject;
  /** Whether the device may take a minute or more, as a blind or a radiator valve does. */
  isSlow?: boolean;
}

const OUTCOME_WAIT_SEC = 25;
const SLOW_OUTCOME_WAIT_SEC = 180;

/** Whether a verb makes the home safer. Such a command has no deadline. */
export const isSafe = (verb: string) => verb === "lock" || verb === "off";

/** Whether a verb lets someone in. */
export const opensUp = (verb: string) => ["unlock", "unlatch", "open"].includes(verb);

/** Commands with a deadline that may still be in the network. `admitted` is false if the gateway blocked the command. */
const inTransit = new Set<{ device: string; admitted: Promise<boolean> }>();
const latestFor = new Map<string, Command>();

function send({ sender, device, verb, args }: Command, deadline?: number): Promise<Receipt> {
  // randomUUID is missing on plain HTTP, which is how a tailnet address is reached.
  const id = `web-${crypto.getRandomValues(new Uint32Array(1))[0]}`;
  const address = { sender_id: sender, recipient_id: device, task_id: id };
  const payload = { action: `${verb}(${device})`, args };
  return call("send", { v: 1, id, type: "command", ...address, timestamp: Date.now() / 1000, deadline, payload });
}

function sendWithDeadline(command: Command): Promise<Receipt> {
  const sending = send(command, nextDeadline());
  const tooLate = pause(DEADLINE_MS);
  // A request that got no answer may still arrive, up to its deadline.
  const admitted = sending.then(
    ({ decision }) => decision !== "block",
    () => tooLate.then(() => true),
  );
  const transit = { device: command.device, admitted };
  inTransit.add(transit);
  void admitted.then(() => inTransit.delete(transit));
  return sending;
}

/**
 * Sends a Lock or an Off at once. If it may have overtaken an earlier command, it is sent again behind that command.
 */
async function sendSafeCommand(command: Command): Promise<Receipt> {
  const earlier = [...inTransit].filter(({ device }) => device === command.device);
  const first = send(command);
  // Nothing awaits `first` if the command is sent again.
  first.catch(() => {});
  const mayHaveOvertaken = (await Promise.all(earlier.map(({ admitted }) => admitted))).includes(true);
  return mayHaveOvertaken && latestFor.get(command.device) === command ? send(command) : first;
}

/** Asks once a second. A browser has six connections to a host, and six blinds that each held one would leave none for Lock. */
async function pollForOutcome(id: string): Promise<Receipt> {
  for (let seconds = 1; ; seconds++) {
    await pause(1000);
    const receipt = await call("task.get", { id });
    if (receipt.outcome || seconds >= SLOW_OUTCOME_WAIT_SEC) return receipt;
  }
}

/** Sends a command and waits for its end. `failed` is empty if the device confirmed it, or if it is held for approval. */
export async function perform(command: Command): Promise<{ failed: Failure[] }> {
  latestFor.set(command.device, command);
  const sent = await (isSafe(command.verb) ? sendSafeCommand(command) : sendWithDeadline(command));
  if (sent.decision !== "allow") return sent;

  const { outcome, reason, failed } = command.isSlow
    ? await pollForOutcome(sent.id)
    : await call("task.get", { id: sent.id, wait_sec: OUTCOME_WAIT_SEC });
  if (outcome === "confirmed" || failed.length > 0) return { failed };
  return { failed: [{ id: outcome ?? "waiting", reason: reason ?? "no outcome yet" }] };
}
