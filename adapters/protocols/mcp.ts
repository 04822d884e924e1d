// An MCP server that acts as one agent. It can ask for nothing that the agent's own credential could not.
import { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Client, Receipt } from "../../client/index.ts";
import { messageOf } from "../../core/base/errors.ts";

const Command = z.strictObject({
  action: z.string().describe("verb(device), such as unlock(front_door)"),
  args: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())])).optional(),
  note: z.string().optional().describe("Why you are asking, for the record. It never affects the verdict."),
  lease: z.string().optional().describe("A lease's id, if only that one should be used"),
});

const Nothing = z.strictObject({});

const INSTRUCTIONS = `These tools work real locks and relays. A command runs only if the owner's policy holds.
If one is blocked, tell the user each reason under "failed", and do not look for another way.
Say that a device moved only if the outcome is "confirmed". If it is "unknown", it may have moved: do not send it again.
If the decision is "hold", an owner must approve it. Tell the user, and later repeat the command with the same id for its outcome.`;

async function listDevices(client: Client) {
  const [{ devices }, skills, leases] = await Promise.all([
    client.call("state"),
    client.call("skill.list"),
    client.call("lease.list"),
  ]);
  const governed = new Set(skills.flatMap(({ actions, problems }) => (problems.length === 0 ? actions : [])));
  return {
    devices: devices.map(({ id, kind, state, verbs, args }) => ({
      id,
      kind,
      state,
      actions: verbs
        .map((verb) => ({ action: `${verb}(${id})`, args: args[verb] }))
        .filter(({ action }) => governed.has(action))
        .map((offer) => ({
          ...offer,
          leased: leases.some(({ scope, status }) => status === "active" && scope.includes(offer.action)),
        })),
    })),
    leases,
  };
}

/** `gateway` connects when it is first needed, so that the server can start while the gateway is down. */
export function createMcpServer(gateway: () => Promise<Client>, version: string): McpServer {
  const server = new McpServer({ name: "skillguard", version }, { instructions: INSTRUCTIONS });

  async function answer(work: (client: Client) => Promise<object>) {
    try {
      const result = await work(await gateway());
      return { content: [{ type: "text" as const, text: JSON.stringify(result) }], structuredContent: { ...result } };
    } catch (error) {
      return { content: [{ type: "text" as const, text: messageOf(error) }], isError: true };
    }
  }

  /** Anything short of the device's own confirmation is marked, so that no agent takes it for success. */
  async function marked(work: (client: Client) => Promise<Receipt>) {
    const result = await answer(work);
    return { ...result, isError: Reflect.get(result.structuredContent ?? {}, "outcome") !== "confirmed" };
  }

  const annotations = { readOnlyHint: true };
  server.registerTool(
    "list_devices",
    {
      description: "List the devices, the actions that have a policy, and whether you hold a lease for each.",
      inputSchema: Nothing,
      annotations,
    },
    () => answer(listDevices),
  );
  server.registerTool(
    "read_state",
    {
      description: "Read the facts, such as presence, with their source and time, and each device's state.",
      inputSchema: Nothing,
      annotations,
    },
    () => answer((client) => client.call("state")),
  );
  server.registerTool(
    "dry_run",
    {
      description: "Ask whether a command would be allowed now, and if not why. Nothing moves.",
      inputSchema: Command,
      annotations,
    },
    ({ action, ...options }) => answer((client) => client.command(action, { ...options, dryRun: true })),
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
    ({ action, ...options }) =>
      marked(async (client) => {
        // An owner may take minutes, which is longer than MCP clients wait.
        const receipt = await client.command(action, { ...options, wait: false });
        return receipt.decision === "allow" ? client.command(action, { ...options, id: receipt.id }) : receipt;
      }),
  );
  return server;
}
