import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Aedes } from "aedes";
import { connectAsync } from "mqtt";
import { expect, onTestFinished } from "vitest";
import { folder } from "./files.ts";
import { freePort } from "./net.ts";

async function runAedes(port, { password }) {
  const aedes = await Aedes.createBroker({
    authenticate: (_client, _name, given, done) => done(null, !password || `${given}` === password),
  });
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (socket) => aedes.handle(sockets.add(socket) && socket));
  await once(server.listen(port, "127.0.0.1"), "listening");
  return async () => {
    for (const socket of sockets) socket.destroy();
    await Promise.all([server, aedes].map((part) => new Promise((resolve) => part.close(resolve))));
  };
}

async function runMosquitto(port, { password, settings = [] }, dir) {
  const lines = [`listener ${port} 127.0.0.1`, `allow_anonymous ${!password}`, "set_tcp_nodelay true", ...settings];
  if (password) {
    execFileSync("mosquitto_passwd", ["-b", "-c", join(dir, "passwords"), "skillguard", password]);
    lines.push(`password_file ${join(dir, "passwords")}`);
  }
  // As root it would otherwise change to a user that cannot read the test's files.
  if (process.getuid() === 0) lines.push("user root");
  writeFileSync(join(dir, "mosquitto.conf"), `${lines.join("\n")}\n`);
  chmodSync(dir, 0o700);

  const program = existsSync("/usr/sbin/mosquitto") ? "/usr/sbin/mosquitto" : "mosquitto";
  const child = spawn(program, ["-c", join(dir, "mosquitto.conf")], { stdio: ["ignore", "ignore", "pipe"] });
  await once(child, "spawn").catch(() =>
    Promise.reject(new Error("these tests need Mosquitto: apt-get install mosquitto")),
  );
  let said = "";
  child.stderr.on("data", (text) => (said += text));
  const ended = once(child, "close");
  await expect.poll(() => said).toContain("running");
  return async () => void (child.kill("SIGKILL") && (await ended));
}

/**
 * Starts a real MQTT broker on loopback: aedes or, under `npm run test:system`, Mosquitto. It forgets everything when
 * it stops.
 */
export async function startBroker(options = {}) {
  const port = await freePort();
  const dir = folder();
  const run = process.env.TEST_BROKER === "mosquitto" ? runMosquitto : runAedes;
  let stop = await run(port, options, dir);

  const broker = {
    port,
    url: `mqtt://127.0.0.1:${port}`,
    async stop() {
      await stop();
      stop = async () => {};
    },
    async start() {
      stop = await run(port, options, dir);
    },

    /** Connects another client, which notes every message on the MQTT broker, and reconnects after a restart. */
    async peer(more = {}) {
      const login = options.password && { username: "skillguard", password: options.password };
      const client = await connectAsync(broker.url, { reconnectPeriod: 10, writeCache: false, ...login, ...more });
      onTestFinished(() => client.endAsync(true));
      const heard = [];
      client.on("error", () => {}).on("message", (topic, bytes) => heard.push([topic, `${bytes}`]));
      await client.subscribeAsync("#");
      return {
        client,
        heard: (pattern) => heard.filter(([topic]) => pattern.test(topic)).map((message) => message.join(" ")),
        on: (wanted, react) => client.on("message", (topic, bytes) => topic === wanted && react(`${bytes}`)),
        /** Resolves once the broker has it. */
        say: (topic, payload, retain = false) =>
          client.publishAsync(topic, typeof payload === "object" ? JSON.stringify(payload) : `${payload}`, {
            retain,
            qos: 1,
          }),
      };
    },
  };
  onTestFinished(broker.stop);
  return broker;
}
