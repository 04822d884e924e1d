// Preloaded into a process under test. After SIGUSR2 it counts everything that the process does to the outside
// (commits, socket writes, device writes), and at step DIE_AT the process is killed, just before that step.
// With DIE_AT=device, it is killed just before its first device write.
const fs = require("node:fs");
const net = require("node:net");
const Sqlite = require("better-sqlite3");

const onlyDevice = process.env.DIE_AT === "device";
let left = Infinity;
process.on("SIGUSR2", () => {
  left = onlyDevice ? 1 : Number(process.env.DIE_AT);
  fs.writeSync(1, "armed\n");
});

function step() {
  if (--left === 0) process.kill(process.pid, "SIGKILL");
}

function countBefore(target, method, counts = () => true) {
  const original = target[method];
  target[method] = function (...args) {
    if (counts(this)) step();
    return original.apply(this, args);
  };
}

countBefore(
  Object.getPrototypeOf(new Sqlite(":memory:").prepare("SELECT 1")),
  "run",
  ({ source }) => !onlyDevice && source === "COMMIT",
);
countBefore(net.Socket.prototype, "write", (socket) => !onlyDevice && socket.remotePort !== undefined);
countBefore(fs, "appendFileSync");
require("node:module").syncBuiltinESMExports();
