import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer } from "../../../adapters/protocols/mcp.ts";
import { readCredential } from "../../../client/credential.ts";
import { type Client, connect } from "../../../client/index.ts";
import { codeOf, SkillguardError } from "../../../core/base/errors.ts";
import { VERSION } from "../../system/installation.ts";
import { ownCredential } from "../../tools/connection.ts";
import type { Globals } from "../command.ts";

export async function serveMcp(options: Globals): Promise<undefined> {
  const credential = ownCredential(options);
  await readCredential(credential);
  let connecting: Promise<Client> | undefined;

  async function open(): Promise<Client> {
    const client = await connect({ credential, reconnect: false });
    try {
      const { role } = await client.call("hello");
      if (role !== "agent")
        throw new SkillguardError("invalid", `the MCP server acts as an agent, and ${client.id} has the role ${role}`);
      return client;
    } catch (error) {
      await client.close();
      throw error;
    }
  }

  /** A new connection after each loss, from the credential as it then is. */
  function gateway(): Promise<Client> {
    if (connecting) return connecting;
    connecting = open();
    const forget = () => (connecting = undefined);
    connecting.then((client) => client.closed).then(forget, forget);
    return connecting;
  }

  await gateway().catch((error) => codeOf(error) === "unavailable" || Promise.reject(error));
  const server = serveStdio(() => createMcpServer(gateway, VERSION));
  await once(process.stdin, "end");
  await server.close();
  await connecting?.then(
    (client) => client.close(),
    () => {},
  );
}
