import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "../../core/base/digest.ts";
import { findServer } from "../../services/mesh/binary.ts";
import { fetchServer } from "../../services/mesh/download.ts";
import { isSafeVersion, PINNED } from "../../services/mesh/versions.ts";
import { folder } from "../support/files.ts";
import { memoryLog } from "../support/home.ts";

const NAME = `nats-server-v${PINNED}-${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
const fakeServer = (version) => `#!/bin/sh\necho "nats-server: v${version}"\n`;

function programs(scripts) {
  const dir = folder(scripts);
  for (const name of Object.keys(scripts)) chmodSync(join(dir, name), 0o755);
  return dir;
}

async function serveReleases(files) {
  const server = createServer((request, response) => {
    const file = files[request.url.replace(`/v${PINNED}/`, "")];
    response.writeHead(file ? 200 : 404).end(file);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

function release(checksumOf, name = NAME) {
  const archive = execFileSync("tar", ["-cz", name], { cwd: folder({ [`${name}/nats-server`]: fakeServer(PINNED) }) });
  return serveReleases({ [`${name}.tar.gz`]: archive, SHA256SUMS: `${checksumOf(archive)}  ${name}.tar.gz\n` });
}

test("the config wins over NATS_SERVER_BIN, which wins over PATH", async () => {
  const dir = programs({
    configured: fakeServer("2.12.1"),
    named: fakeServer("2.12.2"),
    "nats-server": fakeServer("2.12.3"),
  });
  const version = async (configured, env) => (await findServer(configured, memoryLog(), { PATH: dir, ...env })).version;
  expect(await version(join(dir, "configured"), { NATS_SERVER_BIN: join(dir, "named") })).toBe("2.12.1");
  expect(await version(undefined, { NATS_SERVER_BIN: join(dir, "named") })).toBe("2.12.2");
  expect(await version(undefined, {})).toBe("2.12.3");
  await expect(version(join(dir, "missing"), {})).rejects.toThrow("cannot use");
});

test("a release that matches its checksum is installed", async () => {
  const target = join(folder(), "cache/nats-server");
  await fetchServer(target, memoryLog(), await release(sha256));
  expect((await findServer(target, memoryLog())).version).toBe(PINNED);
});

test("on a POWER machine the release is looked for under nats-server's name for it", async () => {
  vi.spyOn(process, "arch", "get").mockReturnValue("ppc64");
  const target = join(folder(), "nats-server");
  const releases = await release(sha256, `nats-server-v${PINNED}-${process.platform}-ppc64le`);
  vi.stubEnv("PATH", `${programs({ "apt-get": "#!/bin/sh\nexit 1\n" })}:${process.env.PATH}`);
  await fetchServer(target, memoryLog(), releases);
  expect((await findServer(target, memoryLog())).version).toBe(PINNED);
});

test("a release that does not match its checksum leaves nothing behind", async () => {
  const cache = folder();
  await expect(
    fetchServer(join(cache, "nats-server"), memoryLog(), await release(() => sha256("other"))),
  ).rejects.toThrow("checksum");
  expect(readdirSync(cache)).toEqual([]);
});

test("when the release is out of reach, the distribution's package is unpacked", async () => {
  const payload = folder({ "usr/sbin/nats-server": fakeServer("2.9.10") });
  const tools = programs({
    "apt-get": "#!/bin/sh\n: > nats-server.deb\n",
    "dpkg-deb": `#!/bin/sh\ncp -R ${payload}/usr .\n`,
  });
  vi.stubEnv("PATH", `${tools}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());

  const target = join(folder(), "nats-server");
  await fetchServer(target, memoryLog(), await serveReleases({}));
  expect((await findServer(target, memoryLog())).version).toBe("2.9.10");
});

test("versions compare by number", () => {
  expect(["2.9.25", "2.10.3", "2.10.27", "2.11.0", "2.11.1", "2.15.3"].filter(isSafeVersion)).toEqual([
    "2.10.27",
    "2.11.1",
    "2.15.3",
  ]);
});
