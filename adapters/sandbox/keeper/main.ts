// The keeper's program: main.js CREDENTIAL WORKSPACE [SOCKET_NUMBER]
// It runs in its conversation's folder, and descriptor 3 is its connection to the runner that started it.
// With no number it serves that one call, which is widened, and then ends.
import { existsSync, utimesSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { attempt } from "../../hosts/shared/files.ts";
import { takeNumber } from "./address.ts";
import { serveCall } from "./call.ts";
import { idleTimer } from "./idle.ts";
import { keeperFolder, prune, removeTree } from "./prune.ts";
import { openSandbox, type Sandbox } from "./sandbox.ts";

/** How often the keeper checks that its folder is still there. Without it, no runner could reach the keeper. */
const CHECK_EVERY_MS = 500;

const [credential = "", workspace = "", number] = process.argv.slice(2);
const conversation = process.cwd();
const folder = keeperFolder(conversation, process.pid);
const server = createServer();

// The runner that started a keeper which loses the race sees its connection close, and connects to the winner.
if (number && !(await takeNumber(server, Number(number)))) process.exit();

const opening = openSandbox({ credential, workspace, conversation, folder, isWidened: !number });
const calls = new Set<Promise<void>>();
const idle = idleTimer(() => sandbox?.hasJobs() ?? false, stop);
let sandbox: Sandbox | undefined;
let isStopping = false;

async function serve(runner: Socket): Promise<void> {
  // Pruning goes by this time.
  attempt(() => utimesSync(conversation, new Date(), new Date()));
  const call = serveCall(runner, opening);
  calls.add(call);
  await idle.during(call);
  calls.delete(call);
}

async function closeAndExit(): Promise<void> {
  server.close();
  await (await opening.catch(() => undefined))?.close();
  await Promise.all(calls);
  await removeTree(folder);
}

function stop(): void {
  if (!isStopping) void closeAndExit().finally(() => process.exit());
  isStopping = true;
}

for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, stop);
// Ending at once would leave the last writes of calls and jobs unchecked.
process.on("uncaughtException", (error) => {
  console.error(error);
  stop();
});
server.on("connection", (runner) => void serve(runner));
const firstCall = serve(new Socket({ fd: 3 }));

// If the sandbox does not open, each waiting runner is told why.
sandbox = await opening.catch(() => undefined);
if (sandbox && number) {
  void sandbox.ended.then(stop);
  setInterval(() => existsSync(folder) || stop(), CHECK_EVERY_MS);
  await firstCall;
  await prune(Date.now());
} else {
  await firstCall;
  stop();
}
