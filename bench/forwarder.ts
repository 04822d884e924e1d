// The baseline for the gateway: a process that puts each request into a JetStream inbox, and checks nothing.
import { jetstreamManager, RetentionPolicy } from "@nats-io/jetstream";
import { connect, headers } from "@nats-io/transport-node";
import { createAckedPublisher } from "../services/mesh/acked-publisher.ts";

const connection = await connect({ servers: process.argv[2], user: "forward", pass: "forward", noAsyncTraces: true });
const manager = await jetstreamManager(connection);
await manager.streams.add({ name: "INBOX", subjects: ["inbox"], retention: RetentionPolicy.Workqueue });
// The gateway's own way to publish, which is quicker than the library's.
const publish = createAckedPublisher(connection);

connection.subscribe("forward", {
  callback(_, request) {
    const { id } = request.json<{ id: string }>();
    const named = headers();
    named.set("Nats-Msg-Id", id);
    void publish("inbox", request.data, named).then(({ error }) =>
      request.respond(JSON.stringify({ id, decision: error ? "block" : "allow" })),
    );
  },
});
await connection.flush();
console.error("forwarding");
