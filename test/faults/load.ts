import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { BUSY_DEVICES } from "./test-home.ts";
import { answerWithin, until } from "./waiting.ts";

const EVERY_MS = 12;
/** More than one, so that commands wait in inboxes while authority changes. */
const OPEN_PER_DEVICE = 2;
const ATTEMPTS = 4;

/** Agents that keep sending commands, repeat and cancel some, and note every answer that they get. */
export async function startLoad({ agents, unexpected }, authority, chance, firstSerial = 1) {
  const commands = new Map();
  const open = new Map(BUSY_DEVICES.map((device) => [device, 0]));
  const confirmed = [];
  let unrecordable = 0;

  function note(command, { decision, outcome }) {
    if (decision) command.decisions.add(decision);
    if (outcome === "confirmed" && !command.outcomes.has(outcome)) confirmed.push(command);
    if (outcome) command.outcomes.add(outcome);
  }

  /** An answer is noted even if it comes after the agent has stopped waiting. */
  async function send(agent, command) {
    const { id, action, args } = command;
    const barsBefore = command.attempts++ === 0 ? authority.against(agent.id) : [];
    const receipt = await agent.command(action, { id, args, wait: false }).catch((error) => {
      if (/could not be recorded/.test(error.message)) unrecordable++;
      throw error;
    });
    command.wasBarred ||= authority.against(agent.id).some((bar) => barsBefore.includes(bar));
    note(command, receipt);
    return receipt;
  }

  function draft(agent, device, action = chance.pick(device.actions)) {
    const serial = firstSerial + commands.size;
    const id = `c${serial}`;
    const args = device.config.kind === "generic" ? { serial } : undefined;
    const about = { id, serial, agent: agent.id, device: device.id, action, args };
    const command = { ...about, attempts: 0, wasBarred: false, decisions: new Set(), outcomes: new Set() };
    commands.set(id, command);
    return command;
  }

  async function pursue(agent, device, action?: string) {
    const command = draft(agent, device, action);
    const { id } = command;
    let receipt = await answerWithin(500, send(agent, command));
    while (!receipt && command.attempts < ATTEMPTS) {
      await sleep(150);
      receipt = await answerWithin(500, send(agent, command));
    }
    if (receipt?.decision !== "allow") return;
    if (chance.oneIn(20)) await answerWithin(500, agent.send({ type: "cancel", recipient_id: device.id, task_id: id }));
    const ending = agent.call("task.get", { id, wait_sec: 2 }).then((last) => note(command, last));
    await answerWithin(2000, ending);
    if (chance.oneIn(10)) await answerWithin(500, send(agent, command));
    return command;
  }

  function begin() {
    const device = chance.pick(BUSY_DEVICES.filter((one) => open.get(one) < OPEN_PER_DEVICE));
    if (!device) return;
    open.set(device, open.get(device) + 1);
    void pursue(chance.pick(agents), device)
      .catch((error) => unexpected.push(`an agent was answered ${error.code}: ${error.message}`))
      .finally(() => open.set(device, open.get(device) - 1));
  }

  // An inbox may still hold the results of an earlier load.
  const onResult = ({ task_id, payload }) =>
    commands.has(task_id) && note(commands.get(task_id), { outcome: payload.outcome });
  await Promise.all(agents.map((agent) => agent.receive(onResult, { onError: () => {} })));
  const pace = setInterval(begin, EVERY_MS);
  onTestFinished(() => clearInterval(pace));

  /** Waits until the commands that are both sent and confirmed from now on are `enough`. */
  function confirms(what, enough) {
    const [sent, seen] = [firstSerial + commands.size, confirmed.length];
    return until(what, () => enough(confirmed.slice(seen).filter(({ serial }) => serial >= sent)));
  }

  return {
    confirms,
    /** Resolves to whether the command was confirmed. */
    achieves: async (device, action) => (await pursue(chance.pick(agents), device, action))?.outcomes.has("confirmed"),
    /** Has one agent send a new command, and resolves to its receipt if that comes. */
    sendOnce(id) {
      const agent = agents.find((one) => one.id === id);
      return answerWithin(5000, send(agent, draft(agent, BUSY_DEVICES[0])));
    },
    /** How often the gateway has said that it could not write. */
    unrecordable: () => unrecordable,

    async stop() {
      clearInterval(pace);
      await until("the agents have finished", () => [...open.values()].every((count) => count === 0));
      return [...commands.values()];
    },
  };
}
