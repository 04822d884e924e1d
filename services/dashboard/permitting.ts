// The steps that permit more, and that more than one panel offers. Each is worded here once.
import { callWithDeadline } from "./api.ts";
import { announce } from "./notice.tsx";

/** The words of the question that comes before a step, and the step itself. */
export interface ConfirmedStep {
  label: string;
  consequence: string;
  yes: string;
  run(): Promise<object>;
}

export const THAW: ConfirmedStep = {
  label: "Thaw the home",
  consequence: "Agents will be able to send commands again.",
  yes: "thaw",
  run: () => callWithDeadline("thaw", {}),
};

export const resuming = (id: string): ConfirmedStep => ({
  label: `Resume ${id}`,
  consequence: "It will be able to send commands again, with the leases that it holds.",
  yes: "resume",
  async run() {
    const result = await callWithDeadline("resume", { id });
    announce(result.unchanged ? `${id} is not suspended, so nothing has changed.` : `Resumed ${id}.`);
    return result;
  },
});
