import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { connect as connectTls, createServer as createTlsServer } from "node:tls";
import { describe, expect, test } from "vitest";
import WebSocket, { WebSocketServer } from "ws";
import { selfSigned } from "../support/certificate.ts";
import { freePort } from "../support/net.ts";
import { listen, site, startNetwork, textOf, usersProxy } from "./network.ts";

// Where a name leads away from loopback, the user's proxy stands in the way, so that a fault could not reach it either.
const PUBLIC = "93.184.215.14";
const LOOPBACK = "127.0.0.1";

const get = (path, host) => `GET ${path} HTTP/1.1\r\nHost: ${host}\r\nConnection: close\r\n\r\n`;

describe("names", () => {
  test("an unlisted name is refused in words that say how to ask, and is never looked up", async () => {
    const network = await startNetwork();
    await network.allow();
    const { status, text } = await network.ask("http://data.example.com/");
    const tunnel = await network.tunnel("data.example.com:443");

    expect([status, tunnel.status]).toEqual([403, 403]);
    expect(text).toContain("# skillguard ask fetch data.example.com\n");
    expect(await textOf(tunnel.socket)).toBe(text);
    expect(network.lookedUp).toEqual([]);
    expect(network.refusals()).toEqual([
      { kind: "fetch", target: "data.example.com", askable: true, reason: expect.stringContaining("is not among") },
    ]);
    expect(network.refusals()).toEqual([]);
  });

  test("a named server is reached at a private address, in any spelling of its name, on its port alone", async () => {
    const [nas, other] = [await site(), await site()];
    const network = await startNetwork({ names: { "nas.lan": LOOPBACK } });
    await network.allow({ named_hosts: [`nas.lan:${nas.port}`] });

    const posted = await network.ask(`http://NAS.lan.:${nas.port}/a?b=c`, { method: "POST", body: "data" });
    expect(posted).toMatchObject({ status: 200, text: "hello" });
    expect(nas.seen).toMatchObject([{ method: "POST", url: "/a?b=c", body: "data" }]);
    expect((await network.ask(`http://nas.lan:${other.port}/`)).status).toBe(403);
    expect((await network.ask(`http://${LOOPBACK}:${nas.port}/`)).status).toBe(403);
  });

  test("a connection goes to the address that was judged, though the name has moved since", async () => {
    const nas = await site();
    const answers = [LOOPBACK, "127.0.0.2"];
    const network = await startNetwork({ names: { "nas.lan": () => answers.shift() } });
    await network.allow({ named_hosts: ["nas.lan"] });
    expect((await network.ask(`http://nas.lan:${nas.port}/`)).text).toBe("hello");
    expect(network.lookedUp).toEqual(["nas.lan"]);
  });

  test("a redirect is handed to the client, whose next request is judged again", async () => {
    const nas = await site((_, response) => response.writeHead(302, { location: "http://other.example.com/" }).end());
    const network = await startNetwork({ names: { "nas.lan": LOOPBACK } });
    await network.allow({ named_hosts: ["nas.lan"] });
    const { headers } = await network.ask(`http://nas.lan:${nas.port}/`);
    expect((await network.ask(headers.location)).status).toBe(403);
  });

  test("an allowed server that is down or unknown is a 502, and no refusal", async () => {
    const network = await startNetwork({ names: { "nas.lan": [LOOPBACK, "127.0.0.2"] } });
    await network.allow({ named_hosts: ["*.lan"] });
    const down = await network.ask(`http://nas.lan:${await freePort()}/`);
    expect(down).toMatchObject({ status: 502, text: expect.stringContaining("ECONNREFUSED") });
    expect(await textOf((await network.tunnel("gone.lan:443")).socket)).toContain("its name does not resolve");
    expect(network.refusals()).toEqual([]);
  });

  test.each(["nas.lan", "nas.lan:0", "nas.lan:65536", "a@nas.lan:80", "[::1%lo.nas.lan]:80", "nas.lan/x:80"])(
    "a tunnel to %s is a bad request",
    async (host) => {
      const network = await startNetwork();
      await network.allow({ named_hosts: ["*.lan"] });
      expect((await network.tunnel(host)).status).toBe(400);
    },
  );
});

describe("addresses", () => {
  async function typed(address, own = []) {
    const proxy = await usersProxy();
    const network = await startNetwork({ names: { "api.example.com": address }, own });
    await network.allow({ public_hosts: ["api.example.com"] }, proxy.env);
    return { ...(await network.ask("http://api.example.com/")), seen: proxy.seen };
  }

  test.each([[PUBLIC], ["2606:2800:21f::1"], ["64:ff9b::5db8:d70e"]])(
    "a typed name is reached at %s",
    async (address) => {
      expect(await typed(address, ["192.168.1.5/24"])).toMatchObject({ status: 200, text: "hello" });
    },
  );

  test.each([
    ...["127.0.0.1", "0.0.0.0", "::1", "::", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.7.7", "100.64.0.1"],
    ...["fd7a:115c:a1e0::1", "fe80::1%eth0", "::ffff:10.0.0.1", "::ffff:7f00:1", "64:ff9b::a00:1", "2002:a00:1::"],
    ...["224.0.0.251", "93.184.216.34", "2a02:8010:1:2::99"],
  ])("a typed name is refused at %s, even beside a public address", async (address) => {
    const { status, text, seen } = await typed([PUBLIC, address], ["93.184.216.34/32", "2a02:8010:1:2::5/64"]);
    expect({ status, seen }).toEqual({ status: 403, seen: [] });
    expect(text).toMatch(/private network.*skillguard ask fetch api.example.com/s);
  });

  test("a public name that was approved does not lead to a link-local address", async () => {
    const proxy = await usersProxy();
    const network = await startNetwork({ names: { "api.example.com": "169.254.7.7", "printer.local": "169.254.7.7" } });
    await network.allow({ named_hosts: ["api.example.com", "printer.local"] }, proxy.env);
    expect((await network.ask("http://api.example.com/")).text).toContain("link-local");
    expect((await network.ask("http://printer.local/")).status).toBe(200);
  });
});

describe("the gateway and the devices", () => {
  test.each([
    ...["localhost", "a.localhost", "127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "127.0.0.2"],
    ...["0.0.0.0", "[::1]", "[::ffff:127.0.0.1]", "alias.example.com"],
  ])("the gateway is refused as %s, although that name is approved", async (name) => {
    const gateway = await site();
    const network = await startNetwork({
      names: { "alias.example.com": LOOPBACK },
      gateway: { http_url: `http://127.0.0.1:${gateway.port}` },
    });
    await network.allow({ named_hosts: [name, LOOPBACK] });
    const { status, socket } = await network.tunnel(`${name}:${gateway.port}`);
    expect(status).toBe(403);
    expect(await textOf(socket)).not.toContain("skillguard ask");
    expect(network.refusals()).toMatchObject([{ askable: false, reason: expect.stringContaining("skillguard send") }]);
  });

  async function statusesOf(hosts, options, forbidden_hosts) {
    const network = await startNetwork(options);
    await network.allow({ named_hosts: hosts, forbidden_hosts }, (await usersProxy()).env);
    return Promise.all(hosts.map(async (host) => (await network.ask(`http://${host}/`)).status));
  }

  test("a device is refused by its address and its other names, and on every port if it is listed with none", async () => {
    const names = { "shelly.lan": "10.0.0.7", "alias.lan": "::ffff:10.0.0.7", "nuki.lan": "10.0.0.8" };
    const hosts = ["shelly.lan", "10.0.0.7", "alias.lan", "nuki.lan:8080", "10.0.0.8:9", "shelly.lan:8080"];
    expect(await statusesOf(hosts, { names }, ["shelly.lan:80", "nuki.lan"])).toEqual([403, 403, 403, 403, 403, 200]);
  });

  test("a broker on the gateway's loopback is refused at this machine's other addresses", async () => {
    const hosts = ["192.168.1.5:1883", "192.168.1.5:2", "192.168.1.6:1883"];
    expect(await statusesOf(hosts, { own: ["192.168.1.5/24"] }, ["localhost:1883"])).toEqual([403, 403, 200]);
  });

  test("with the gateway on another machine, a loopback name in its list means that machine", async () => {
    const local = await site();
    const gateway = { http_url: "https://pi.lan:8470", mesh_url: "tls://10.0.0.3:4470, 10.0.0.4" };
    const hosts = [
      `10.0.0.2:${local.port}`,
      "10.0.0.2:8470",
      "10.0.0.3:4470",
      "10.0.0.4:4222",
      `localhost:${local.port}`,
    ];
    const statuses = await statusesOf(hosts, { names: { "pi.lan": "10.0.0.2" }, gateway }, [`127.0.0.1:${local.port}`]);
    expect(statuses).toEqual([403, 403, 403, 403, 200]);
  });
});

describe("other sites at an allowed address", () => {
  async function allowed(port) {
    const network = await startNetwork({ names: { "nas.lan": LOOPBACK } });
    await network.allow({ named_hosts: ["nas.lan", `${LOOPBACK}:${port}`] });
    return { network, host: `nas.lan:${port}` };
  }

  test("a Host header cannot name another site, in a request or in a tunnel that is sent a byte at a time", async () => {
    const nas = await site();
    const { network, host } = await allowed(nas.port);
    await network.ask(`http://${host}/direct`, { headers: { host: "other.lan" } });
    const { socket } = await network.tunnel(host);
    socket.setNoDelay();
    for (const byte of `GET /first HTTP/1.1\r\nHost: other.lan\r\n\r\n`)
      await new Promise((written) => socket.write(byte, () => setImmediate(written)));
    socket.write(get("/second", "other.lan"));

    expect((await textOf(socket)).match(/hello/g)).toHaveLength(2);
    expect(nas.seen.map(({ url, headers }) => headers.host + url).sort()).toEqual(
      ["/direct", "/first", "/second"].map((path) => host + path),
    );
  });

  test("a request's body cannot become a second request", async () => {
    const nas = await site();
    const { network, host } = await allowed(nas.port);
    const body = get("/hidden", "other.lan");
    await network.ask(`http://${host}/`, {
      body,
      headers: { connection: "content-length", "content-length": body.length },
    });
    expect(nas.seen).toMatchObject([{ url: "/", body }]);
  });

  test.each([
    ["nas.lan", "nas.lan", "secret"],
    ["nas.lan", "other.lan", "refused"],
    ["nas.lan", "", "refused"],
    [LOOPBACK, "", "secret"],
    [LOOPBACK, "localhost", "secret"],
    [LOOPBACK, "other.lan", "refused"],
  ])("a tunnel to %s whose TLS greeting names '%s' gets: %s", async (name, servername, expected) => {
    const { cert, key } = selfSigned(LOOPBACK);
    const server = createTlsServer({ cert: readFileSync(cert), key: readFileSync(key) }, (client) =>
      client.end("secret"),
    );
    const port = await listen(server);
    const { network } = await allowed(port);
    const { socket } = await network.tunnel(`${name}:${port}`);
    const tls = connectTls({ socket, servername, rejectUnauthorized: false });
    expect(await textOf(tls).catch(() => "refused")).toBe(expected);
    expect(network.refusals()).toHaveLength(expected === "refused" ? 1 : 0);
  });

  test("a WebSocket works through a tunnel, and an offer of HTTP/2 is treated as a plain request", async () => {
    const nas = await site();
    new WebSocketServer({ server: nas.server }).on("connection", (peer, { headers }) =>
      peer.on("message", (text) => peer.send(`${text} ${headers.host}`)),
    );
    const { network, host } = await allowed(nas.port);
    const { socket } = await network.tunnel(host);
    const client = new WebSocket("ws://other.lan/", { createConnection: () => socket });
    await once(client, "open");
    client.send("from");
    expect(String(await once(client, "message").then(([text]) => text))).toBe(`from ${host}`);

    const offer = await network.ask(`http://${host}/`, { headers: { connection: "upgrade", upgrade: "h2c" } });
    expect(offer.text).toBe("hello");
  });
});

describe("ports of this machine", () => {
  const greeter = () =>
    createServer({ allowHalfOpen: true }, async (client) => {
      client.write("greeting ");
      let bytes = 0;
      client.on("data", ({ length }) => (bytes += length)).on("end", () => client.end(`got ${bytes}`));
    });

  test("a named one is served inside, for a protocol in which the server speaks first and answers after the end", async () => {
    const port = await listen(greeter());
    const network = await startNetwork();
    const { ports } = await network.allow({ named_hosts: [`localhost:${port}`], public_hosts: ["localhost:9"] });
    expect(ports).toEqual([network.port, port]);

    const client = connect(await network.inside(port), LOOPBACK);
    expect(String(await once(client, "data"))).toBe("greeting ");
    expect(await textOf(client.end(Buffer.alloc(3_000_000)))).toBe("got 3000000");
  });

  test("a narrower call cuts the connections that it does not allow, and keeps the others", async () => {
    const [kept, cut] = [await listen(greeter()), await listen(greeter())];
    const endless = await site((_, response) => response.write("start"));
    const network = await startNetwork();
    await network.allow({ named_hosts: [kept, cut, endless.port].map((port) => `localhost:${port}`) });
    const cutInside = await network.inside(cut);
    const [first, second] = [await network.tunnel(`localhost:${kept}`), await network.tunnel(`localhost:${cut}`)];
    const download = network.ask(`http://localhost:${endless.port}/`).catch(() => "cut");
    await expect.poll(() => endless.seen).toHaveLength(1);

    await network.allow({ named_hosts: [`localhost:${kept}`] });
    await once(second.socket.resume(), "close");
    expect(await download).toBe("cut");
    expect(await textOf(first.socket.end("abc"))).toBe("greeting got 3");
    expect(await textOf(connect(cutInside, LOOPBACK))).toContain(`# skillguard ask fetch localhost:${cut}`);
  });
});

describe("the user's own proxy", () => {
  test("it gets requests and tunnels with its login, which the call never sees", async () => {
    const proxy = await usersProxy();
    const url = `http://me:p%40ss@127.0.0.1:${proxy.port}`;
    const network = await startNetwork();
    const JAVA_TOOL_OPTIONS = "-Xmx1g -Dhttp.proxyPassword=p@ss";
    const { env } = await network.allow(
      { public_hosts: ["*.example.com"] },
      { http_proxy: url, https_proxy: url, JAVA_TOOL_OPTIONS },
    );
    expect((await network.ask("http://a.example.com/x")).text).toBe("hello");
    expect((await network.tunnel("b.example.com:443")).status).toBe(200);

    const headers = { "proxy-authorization": `Basic ${btoa("me:p@ss")}` };
    expect(proxy.seen).toMatchObject([
      { url: "http://a.example.com/x", headers },
      { url: "b.example.com:443", headers },
    ]);
    expect(env.https_proxy).toBe(`http://127.0.0.1:${network.port}`);
    expect(env.JAVA_TOOL_OPTIONS).toContain("-Xmx1g");
    expect(JSON.stringify(env)).not.toMatch(/p(@|%40)ss/);
  });

  test("it is passed by for a name in NO_PROXY, and when the call itself set it", async () => {
    const [proxy, nas] = [await usersProxy(), await site()];
    const network = await startNetwork({ names: { "nas.lan": LOOPBACK } });
    await network.allow({ named_hosts: ["nas.lan"] }, { ...proxy.env, NO_PROXY: "example.com,.lan" });
    await network.ask(`http://nas.lan:${nas.port}/`);
    await network.allow({ named_hosts: ["nas.lan"], env: proxy.env }, proxy.env);
    await network.ask(`http://nas.lan:${nas.port}/`);
    expect([nas.seen.length, proxy.seen.length]).toEqual([2, 0]);
  });
});
