import { setTimeout as sleep } from "node:timers/promises";
import { SkillguardError } from "../core/base/errors.ts";
import { isObject, type Json } from "../core/base/json.ts";
import { parseAs } from "../core/input/validate.ts";
import type { Call, Output } from "../core/protocol/operations/index.ts";
import type { Receipt } from "../core/tasks/task.ts";
import { readCredential } from "./credential.ts";
import type { Handler, Reading } from "./inbox.ts";
import { type Draft, messaging } from "./messaging.ts";
import { CommandOptions, ConnectOptions, ObserveOptions, ReceiveOptions } from "./options.ts";
import { type NatsTransport, openNatsTransport } from "./transport/nats.ts";

export interface Client {
  id: string;
  /** Any operation, by name. */
  call: Call;
  send(draft: Draft): Promise<Receipt>;
  /** Asks a device to perform an action, such as `unlock(front_door)`. A block is an answer, and is not thrown. */
  command(action: string, options?: CommandOptions): Promise<Receipt>;
  observe(fact: string, value: Json, options?: ObserveOptions): Promise<Output<"observe">>;
  /** Hands over envelopes one at a time. One whose handler throws comes again, and so may any after a crash. */
  receive(handler: Handler, options?: ReceiveOptions): Promise<Reading>;
  closed: NatsTransport["closed"];
  close(): Promise<void>;
}

export async function connect(options: ConnectOptions): Promise<Client> {
  if (!isObject(options)) throw new SkillguardError("invalid", "connect takes { credential }");
  const { credential, url, reconnect } = parseAs(ConnectOptions, options, "connect");
  const keys = typeof credential === "string" ? await readCredential(credential) : credential;
  const { connection, call, closed } = await openNatsTransport(keys, url ?? keys.mesh_url, reconnect);
  const { id } = keys;

  const plain = messaging(id, call);

  return {
    id,
    call,
    send: plain.send,
    closed,
    command: async (action, given = {}) => plain.command(action, parseAs(CommandOptions, given, "command")),
    observe: async (fact, value, given = {}) => plain.observe(fact, value, parseAs(ObserveOptions, given, "observe")),

    async receive(handler, given = {}) {
      const { inbox = id, onError = console.error } = parseAs(ReceiveOptions, given, "receive");
      const { readInbox } = await import("./inbox.ts");
      return readInbox(connection, inbox, handler, onError);
    },

    async close() {
      // The last acknowledgement may still be in the buffer.
      if (!connection.isClosed())
        await Promise.race([connection.flush().catch(() => {}), sleep(1000, undefined, { ref: false })]);
      await connection.close();
    },
  };
}
