import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/files.ts";
import { site, startNetwork, textOf, usersProxy } from "./network.ts";

/** Of these names under .test, returns those from which a call can download. */
async function openAmong(names, network, changes = {}, env = {}) {
  await network.allow({ registries: true, ...changes }, { ...(await usersProxy()).env, ...env });
  const tunnels = await Promise.all(names.map((name) => network.tunnel(`${name}.test:443`)));
  return names.filter((_, at) => tunnels[at].status === 200);
}

const NPMRC = "registry=https://a.test/npm/\n";

test("the public registries are open on the web's ports, unless registries are turned off", async () => {
  const [proxy, network] = [await usersProxy(), await startNetwork()];
  const hosts = [
    "registry.npmjs.org:443",
    "pypi.org:443",
    "proxy.golang.org:443",
    "upload.pypi.org:443",
    "pypi.org:22",
  ];
  const statuses = () => Promise.all(hosts.map(async (host) => (await network.tunnel(host)).status));
  await network.allow({ registries: true }, proxy.env);
  expect(await statuses()).toEqual([200, 200, 200, 403, 403]);
  await network.allow({ registries: false }, proxy.env);
  expect(await statuses()).toEqual([403, 403, 403, 403, 403]);
});

test.each([
  [
    ".npmrc",
    "registry = https://a.test/\r\n@x:registry=https://u:p@b.test ; https://no.test\r\nproxy=https://no.test\r\n",
  ],
  [".yarnrc", 'registry "https://a.test"\n"@x:registry" "https://b.test"\nhttps-proxy "https://no.test"'],
  [
    ".yarnrc.yml",
    'npmRegistryServer: https://a.test\nnpmScopes:\n  x:\n    npmRegistryServer: "https://b.test"\n    npmPublishRegistry: https://no.test',
  ],
  [
    ".config/pip/pip.conf",
    "\ufeff[global]\nindex-url = https://a.test/simple\nextra-index-url =\n    https://b.test\n# index-url = https://no.test\nproxy = https://no.test",
  ],
  [
    ".config/uv/uv.toml",
    'extra-index-url = [\n  "https://a.test",\n]\n[[index]]\nurl = "https://b.test/simple"\npublish-url = "https://no.test"',
  ],
  [".config/go/env", "GOPROXY=https://a.test|https://b.test,direct\nGOFLAGS=https://no.test"],
  [
    ".cargo/config.toml",
    '[source.m]\nregistry = "sparse+https://a.test/"\n[registries]\nx = { index = "https://b.test" }\n[http]\nproxy = "https://no.test"',
  ],
  [
    ".condarc",
    "channels:\n- https://a.test/c\nchannel_alias: https://b.test\nproxy_servers:\n  https: https://no.test",
  ],
  [".gemrc", "---\n:sources:\n- https://a.test/\n- https://b.test/\nhttp_proxy: https://no.test"],
  [
    ".m2/settings.xml",
    "<settings><mirrors><mirror><url>https://a.test/m</url></mirror><!-- https://no.test --><mirror><url>https://b.test</url></mirror></mirrors><url>https://no.test</url></settings>",
  ],
])("~/%s opens its registries, and no other server that it mentions", async (file, text) => {
  const network = await startNetwork({ files: { [file]: text } });
  expect(await openAmong(["a", "b", "no"], network)).toEqual(["a", "b"]);
});

test("the user's environment opens a registry, and a variable that the call sets does not", async () => {
  const env = {
    GOPROXY: "https://a.test,direct",
    NPM_CONFIG_REGISTRY: "https://b.test",
    PIP_INDEX_URL: "https://no.test",
  };
  const own = { env: { PIP_INDEX_URL: env.PIP_INDEX_URL } };
  expect(await openAmong(["a", "b", "no"], await startNetwork(), own, env)).toEqual(["a", "b"]);
});

test("no config that the agent can write opens a server", async () => {
  const network = await startNetwork({ files: { ".npmrc": NPMRC } });
  const { home, workspace } = network;
  writeFileSync(join(workspace, ".npmrc"), "registry=https://no.test");
  expect(await openAmong(["a", "no"], network)).toEqual(["a"]);
  expect(await openAmong(["a", "no"], network, {}, { npm_config_userconfig: join(workspace, ".npmrc") })).toEqual([]);
  expect(await openAmong(["a"], network, { workspace: home, write: [] })).toEqual([]);
  expect(await openAmong(["a"], network, { write: [workspace, join(home, ".npmrc")] })).toEqual([]);
});

test("a linked config counts, unless its way leads through the workspace", async () => {
  const network = await startNetwork();
  const { home, workspace } = network;
  const dotfiles = folder({ npmrc: NPMRC, "pip/pip.conf": "index-url = https://no.test" });
  symlinkSync(join(dotfiles, "npmrc"), join(home, ".npmrc"));
  mkdirSync(join(home, ".config"));
  symlinkSync(join(workspace, "pip"), join(home, ".config/pip"));
  symlinkSync(join(dotfiles, "pip"), join(workspace, "pip"));
  expect(await openAmong(["a", "no"], network)).toEqual(["a"]);
});

test("a call is given the registry settings without their logins, unless the user approved those", async () => {
  const files = {
    ".npmrc": `${NPMRC}//a.test/:_authToken=SECRET\n_auth=SECRET\n_password=12345\nignore-scripts=true\n`,
    ".pip/pip.conf": "[global]\nindex-url = https://me:SECRET@b.test/simple\n",
    ".m2/settings.xml": "<settings><servers>SECRET</servers><mirrors>M</mirrors></settings>",
    ".config/go/env": "GOPROXY=https://c.test\n",
  };
  const network = await startNetwork({ files });
  const env = { UV_INDEX_URL: "https://me:SE@CRET@d.test/simple" };
  const given = await network.allow({ registries: true }, env);

  expect(given.env.UV_INDEX_URL).toBe("https://d.test/simple");
  expect(given.extra.map(({ from, to }) => [to.slice(network.home.length), readFileSync(from, "utf8")])).toEqual([
    ["/.npmrc", `${NPMRC}ignore-scripts=true\n`],
    ["/.pip/pip.conf", "[global]\nindex-url = https://b.test/simple\n"],
    ["/.m2/settings.xml", "<settings><mirrors>M</mirrors></settings>\n"],
  ]);

  const approved = await network.allow({ registries: true, variables: ["UV_*"], secrets: [network.home] }, env);
  expect([approved.env.UV_INDEX_URL, approved.extra]).toEqual([undefined, []]);
});

test("with the home as the workspace, npm still knows its registry, and a link gets no other file shown", async () => {
  const network = await startNetwork({ files: { ".npmrc": NPMRC, ".pip/logins": "https://me:SECRET@a.test\nSECRET" } });
  const { home } = network;
  symlinkSync(join(home, ".pip/logins"), join(home, ".pip/pip.conf"));
  const { extra } = await network.allow({ registries: true, workspace: home, write: [home] });
  expect(extra.map(({ to }) => to)).toEqual([join(home, ".npmrc")]);
});

async function localRegistry() {
  const registry = await site();
  const network = await startNetwork();
  const url = `http://127.0.0.1:${registry.port}`;
  const { ports } = await network.allow({ registries: true }, { npm_config_registry: url });
  expect(ports).toContain(registry.port);
  const inside = await network.inside(registry.port);
  return { registry, network, url, inside };
}

test("a registry on this machine is served on the same port inside, for downloads with no login", async () => {
  const { registry, network, inside } = await localRegistry();
  const ask = async (method, path, more = {}) => (await network.ask(path, { port: inside, method, ...more })).status;

  expect(await ask("GET", "/left-pad", { headers: { authorization: "Bearer x", cookie: "a=b" } })).toBe(200);
  expect(await ask("POST", "/-/npm/v1/security/advisories/bulk", { body: "{}" })).toBe(200);
  expect(Object.keys(registry.seen[0].headers).sort()).toEqual(["connection", "host"]);
  expect(network.refusals()).toEqual([]);

  expect(await ask("PUT", "/left-pad", { body: "data" })).toBe(403);
  expect(await ask("POST", "/upload?/git-upload-pack", { body: "data" })).toBe(403);
  expect(await ask("GET", "/left-pad", { body: "data", headers: { "content-length": 4 } })).toBe(403);
  expect(registry.seen).toHaveLength(2);
  expect(network.refusals()).toMatchObject([{ askable: true, reason: expect.stringContaining("downloads only") }]);
});

test("a tunnel to a registry carries no upload, and no other protocol", async () => {
  const { registry, network, inside } = await localRegistry();
  const { socket } = await network.tunnel(`127.0.0.1:${registry.port}`);
  socket.write("GET /a HTTP/1.1\r\n\r\nPUT /b HTTP/1.1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
  expect(await textOf(socket)).toMatch(/^HTTP\/1.1 200.*HTTP\/1.1 403/s);
  expect(await textOf(connect(inside, "127.0.0.1").end("\0raw"))).toContain("downloads only");
  expect(registry.seen).toMatchObject([{ url: "/a" }]);
});

test("a yes to a registry lets the call upload to it", async () => {
  const { registry, network, url } = await localRegistry();
  await network.allow({ registries: true, named_hosts: [`127.0.0.1:${registry.port}`] }, { npm_config_registry: url });
  await network.ask(`${url}/left-pad`, { method: "PUT", body: "data", headers: { authorization: "Bearer x" } });
  expect(registry.seen).toMatchObject([{ method: "PUT", headers: { authorization: "Bearer x" } }]);
});
