// The filter's own answers. Each has a few plain words, which many programs print.
import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Socket } from "node:net";

const PLAIN_TEXT = "text/plain; charset=utf-8";

/** Some programs print only the status line of a refused CONNECT, so that line says who refused. */
const phraseFor = (status: number) => (status === 403 ? "Refused by Skillguard's sandbox" : STATUS_CODES[status]);

export function answerInWords(response: ServerResponse, status: number, words: string): undefined {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, phraseFor(status), { "content-type": PLAIN_TEXT }).end(words);
}

/** Answers on a connection that no HTTP server holds, and closes it. */
export function endInWords(socket: Socket, status: number, words: string): undefined {
  const head = [
    `HTTP/1.1 ${status} ${phraseFor(status)}`,
    `Content-Type: ${PLAIN_TEXT}`,
    `Content-Length: ${Buffer.byteLength(words)}`,
    "Connection: close",
  ];
  // What the client has sent is read and dropped. Left unread, it would reset the connection before the words arrive.
  socket.end(`${head.join("\r\n")}\r\n\r\n${words}`).resume();
}
