import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { spawnServer } from "../../services/mesh/server-process.ts";
import { serverPids } from "../support/broker.ts";
import { up } from "../support/cli.ts";
import { configWith } from "../support/config.ts";
import { folder } from "../support/files.ts";
import { memoryLog, startHome } from "../support/home.ts";
import { http } from "../support/raw.ts";

/** A fake server that, like nats-server 2.9.10, logs a failed write and then ignores SIGTERM. */
const HANGS_WHEN_FULL = `#!/bin/sh
trap '' TERM
echo '[1] [INF] Server is ready' >&2
echo '[1] [ERR] JetStream failed to store a msg: write 1.blk: no space left on device' >&2
exec sleep 60
`;

test("a server that reports a full disk is killed, so that it can be restarted", async () => {
  const binary = join(folder({ server: HANGS_WHEN_FULL }), "server");
  chmodSync(binary, 0o700);
  const server = await spawnServer(binary, "unread.conf", memoryLog());
  onTestFinished(server.stop);
  await expect(server.exited).resolves.toBeUndefined();
});

test("a server that stops answering is replaced", async () => {
  const home = await startHome();
  const [hung] = serverPids(home.paths.dir);
  process.kill(hung, "SIGSTOP");
  await expect.poll(() => serverPids(home.paths.dir), { interval: 250 }).not.toContain(hung);
  await expect.poll(async () => (await http(home, "/readyz")).status).toBe(200);
});

test("a server that has hung does not outlive a gateway that is killed", async () => {
  const dir = folder({ "skillguard.yaml": configWith() });
  const gateway = await up(dir);
  onTestFinished(() => {
    for (const pid of serverPids(dir)) process.kill(pid, "SIGKILL");
  });
  process.kill(serverPids(dir)[0], "SIGSTOP");
  gateway.child.kill("SIGKILL");
  await expect.poll(() => serverPids(dir), { interval: 250 }).toEqual([]);
});
