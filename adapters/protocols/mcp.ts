// An MCP server that acts as one agent. It can ask for nothing that the agent's own credential could not.
import { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { createMessaging } from "../../client/messaging.ts";
import type { CommandOptions } from "../../client/options.ts";
import { messageOf } from "../../core/base/errors.ts";
import type { Call } from "../../core/protocol/operations/index.ts";
import type { Receipt } from "../../core/tasks/task.ts";

const Command = z.strictObject({
  action: z.string().describe("verb(device), as list_devices gives it"),
  args: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())])).optional(),
  note: z.string().optional().describe("Why you are asking, for the record. It never affects the decision."),
  lease: z.string().optional().describe("A lease's id, if only that one should be used"),
});

const Nothing = z.strictObject({});

const INSTRUCTIONS = `These tools work real devices, such as locks. A command runs only if the owner's policy holds.
If one is blocked, tell the user each reason under "failed", and do not look for another way.
Say that a device moved only if the outcome is "confirmed". If it is "unknown", it may have moved: do not send it again.
If the decision is "hold", an owner must approve it. Tell the user, and later repeat the command with the same id for its outcome.`;

/**
 * Lists each device with the actions that have a working policy, and says which of them
 * the agent holds a lease for.
 */
async function listDevices(call: Call) {
  const [{ devices }, skills, leases] = await Promise.all([call("state"), call("skill.list"), call("lease.list")]);
  const governed = new Set(skills.flatMap(({ actions, problems }) => (problems.length === 0 ? actions : [])));
  return {
    devices: devices.map(({ verbs, args, ...device }) => ({
      ...device,
      actions: verbs
        .map((verb) => ({ action: `${verb}(${device.id})`, args: args[verb] }))
        .filter(({ action }) => governed.has(action))
        .map((entry) => ({
          ...entry,
          leased: leases.some(({ scope, status }) => status === "active" && scope.includes(entry.action)),
        })),
    })),
    leases,
  };
}

/** An envelope must name its sender, so this first asks the gateway who the agent is. */
const messagingFor = async (call: Call) => createMessaging((await call("hello")).id, call);

async function dryRun(call: Call, action: string, options: CommandOptions): Promise<Receipt> {
  const agent = await messagingFor(call);
  return agent.command(action, { ...options, dryRun: true });
}

/** Sends a command and waits for its outcome, unless it is held: an owner may take longer than MCP clients wait. */
async function sendCommand(call: Call, action: string, options: CommandOptions): Promise<Receipt> {
  const agent = await messagingFor(call);
  const receipt = await agent.command(action, { ...options, wait: false });
  return receipt.decision === "allow" ? agent.command(action, { ...options, id: receipt.id }) : receipt;
}

/** Turns an answer, or the error in its place, into a tool's result. */
async function toolResult(answer: Promise<object>) {
  try {
    const output = await answer;
    return { content: [{ type: "text" as const, text: JSON.stringify(output) }], structuredContent: { ...output } };
  } catch (error) {
    return { content: [{ type: "text" as const, text: messageOf(error) }], isError: true };
  }
}

/** Marks anything short of the device's own confirmation as an error, so that no agent takes it for success. */
async function commandResult(receipt: Promise<Receipt>) {
  const result = await toolResult(receipt);
  return { ...result, isError: Reflect.get(result.structuredContent ?? {}, "outcome") !== "confirmed" };
}

/** Creates the MCP server for the agent that `call` speaks as. It makes no call until a tool is used. */
export function createMcpToolServer(call: Call, version: string): McpServer {
  const server = new McpServer({ name: "skillguard", version }, { instructions: INSTRUCTIONS });

  const annotations = { readOnlyHint: true };
  server.registerTool(
    "list_devices",
    {
      description:
        "List the devices with their labels, rooms and units, the actions that have a policy, and whether you hold a lease for each.",
      inputSchema: Nothing,
      annotations,
    },
    () => toolResult(listDevices(call)),
  );
  server.registerTool(
    "read_state",
    {
      description: "Read each fact's value and time, and each device's state.",
      inputSchema: Nothing,
      annotations,
    },
    () => toolResult(call("state")),
  );
  server.registerTool(
    "dry_run",
    {
      description: "Ask whether a command would be allowed now, and if not why. Nothing moves.",
      inputSchema: Command,
      annotations,
    },
    ({ action, ...options }) => toolResult(dryRun(call, action, options)),
  );
  server.registerTool(
    "send_command",
    {
      description: "Ask a device to act, and wait for the outcome or for the predicates that failed.",
      inputSchema: Command.extend({
        id: z
          .string()
          .optional()
          .describe(
            "Repeat an id to learn that command's outcome without moving anything again. To retry after a block, use a new one",
          ),
      }),
    },
    ({ action, ...options }) => commandResult(sendCommand(call, action, options)),
  );
  return server;
}
