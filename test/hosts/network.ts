// A sandbox's network with no sandbox around it. Every server is on loopback, and no name is really looked up.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer, request } from "node:http";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { createNetwork } from "../../adapters/sandbox/network/index.ts";
import { folder } from "../support/files.ts";

export const PATH = "/usr/bin:/bin";

/** Listens on a free port until the test ends, and returns the port. */
export async function listen(server, address = "127.0.0.1") {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, address), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** A web server that records what it is asked. */
export async function site(answer = (_request, response) => response.end("hello")) {
  const seen = [];
  const server = createHttpServer(async (request, response) => {
    const { method, url, headers } = request;
    seen.push({ method, url, headers, body: Buffer.concat(await request.toArray()).toString() });
    answer(request, response);
  });
  return { server, seen, port: await listen(server) };
}

/** A user's proxy, which stands for the internet: it answers every request itself, and leads every tunnel to `port`. */
export async function usersProxy(port = undefined) {
  const proxy = await site();
  proxy.server.on("connect", ({ method, url, headers }, socket) => {
    proxy.seen.push({ method, url, headers });
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const far = connect(port ?? proxy.port, "127.0.0.1").on("error", () => {});
    socket.pipe(far).pipe(socket);
  });
  const url = `http://127.0.0.1:${proxy.port}`;
  return { ...proxy, env: { HTTP_PROXY: url, HTTPS_PROXY: url } };
}

export const confinementOf = (workspace, changes = {}) => ({
  workspace,
  env: {},
  write: [workspace],
  ...Object.fromEntries(["hidden", "skills", "read", "secrets", "variables"].map((key) => [key, []])),
  ...Object.fromEntries(
    ["agent_credentials", "public_hosts", "named_hosts", "forbidden_hosts"].map((key) => [key, []]),
  ),
  registries: false,
  ...changes,
});

/** `names` is all that the resolver knows, and `own` lists this machine's addresses with their prefixes. */
export async function startNetwork({ names = {}, own = [], files = {}, gateway = {}, credential = "" } = {}) {
  const [home, workspace] = [folder(files), folder()];
  const endpoints = { http_url: "http://127.0.0.1:1", mesh_url: "nats://127.0.0.1:2", ...gateway };
  const server = createServer();
  const port = await listen(server);
  const lookedUp = [];
  const network = createNetwork({
    credential: credential || join(folder({ "host.json": endpoints }), "host.json"),
    privateFolder: folder(),
    port,
    async resolve(name) {
      lookedUp.push(name);
      if (!names[name]) throw new Error(`no such name: ${name}`);
      return [typeof names[name] === "function" ? names[name]() : names[name]].flat();
    },
    interfaces: () => ({ eth0: own.map((cidr) => ({ cidr, address: cidr.split("/")[0] })) }),
  });
  network.serve(port, server);
  onTestFinished(network.close);

  return {
    ...network,
    port,
    home,
    workspace,
    lookedUp,

    /** Puts a confinement in force. The stand-ins for this machine's own config, such as /etc/npmrc, are left out. */
    async allow(changes = {}, env = {}) {
      const call = { cwd: workspace, env: { HOME: home, PATH, ...env } };
      const given = await network.apply(confinementOf(workspace, changes), call);
      return { ...given, extra: given.extra.filter(({ to }) => to.startsWith(dirname(home))) };
    },

    /** Sends a request to the proxy. */
    async ask(url, { body = undefined, ...options } = {}) {
      const sent = request({ host: "127.0.0.1", port, path: url, agent: false, ...options }).end(body);
      const [reply] = await once(sent, "response");
      return { status: reply.statusCode, headers: reply.headers, text: (await reply.toArray()).join("") };
    },

    /** Asks the proxy for a tunnel. */
    async tunnel(host) {
      const sent = request({ host: "127.0.0.1", port, method: "CONNECT", path: host, agent: false }).end();
      const [reply, socket, head] = await once(sent, "connect");
      socket.on("error", () => {}).unshift(head);
      onTestFinished(() => void socket.destroy());
      return { status: reply.statusCode, socket };
    },

    /** Serves a port of the sandbox's loopback. With no sandbox, it must be on another port, which is returned. */
    async inside(portInside) {
      const standIn = createServer();
      network.serve(portInside, standIn);
      return listen(standIn);
    },
  };
}

/** Everything that a socket receives, until it ends. */
export const textOf = async (socket) => (await socket.toArray()).join("");

/** Runs a program with no environment but this one. */
export const run = (program, args, env, cwd = "/") =>
  new Promise((resolve) => {
    const child = execFile(program, args, { env: { PATH, ...env }, cwd }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.end();
  });
