// A program that runs in a conversation's network: listener.js PORT. It opens the port, hands the listening socket to
// the keeper, and ends. The keeper then serves the calls from outside, with no relay in between.
import { createServer } from "node:net";

const server = createServer();
server.on("error", ({ message }) => {
  console.error(message);
  process.exit(1);
});
// This network has only a loopback interface, so listening on every address serves both 127.0.0.1 and ::1.
server.listen(Number(process.argv[2]), () => process.send?.("listening", server, () => process.exit()));
