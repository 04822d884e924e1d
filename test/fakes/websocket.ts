import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";

/**
 * Starts a loopback server of JSON frames. `onConnect` gets a function that sends a frame, and returns the handler for that connection.
 * `refusal` gives the HTTP status with which to turn a connection down.
 */
export async function jsonServer(path, onConnect, refusal = () => undefined) {
  const verifyClient = (_, done) => done(refusal() === undefined, refusal());
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, path, verifyClient });
  await once(server, "listening");
  const drop = () => {
    for (const socket of server.clients) socket.terminate();
  };
  onTestFinished(() => server.close(drop()));

  server.on("connection", (socket) => {
    const handle = onConnect((frame) => socket.send(JSON.stringify(frame)));
    socket.on("message", (text) => handle(JSON.parse(text)));
  });
  const broadcast = (frame) => {
    for (const socket of server.clients) socket.send(typeof frame === "string" ? frame : JSON.stringify(frame));
  };
  return { url: `http://127.0.0.1:${server.address().port}`, drop, broadcast };
}
