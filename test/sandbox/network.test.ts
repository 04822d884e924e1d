import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { FILTER_PORT } from "../../adapters/sandbox/network/index.ts";
import { site } from "../hosts/network.ts";
import { BIN } from "../support/cli.ts";
import { UNLOCK } from "../support/config.ts";
import { ROOT } from "../support/files.ts";
import { claudeCode } from "./hook.ts";
import { startMachine, USERS } from "./support.ts";

const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;

async function machineWithProbe(options = {}) {
  const machine = await startMachine(options);
  execFileSync("gcc", ["-o", join(machine.workspace, "probe"), join(ROOT, "test/sandbox/network-probe.c")]);
  /** Runs a shell line that review never sees. */
  const unseen = (LINE, env = {}) => machine.run("./probe", { env: { PATH, LINE, ...env } });
  return { ...machine, unseen };
}

describe.each(Object.keys(USERS))("as %s", (user) => {
  test("this machine's ports, the gateway and unlisted names are out of reach, and a named port is not", async () => {
    const [closed, named] = [await site(), await site()];
    const review = { allow: { fetch: [`localhost:${named.port}`, "127.0.0.1"] } };
    const { home, unseen } = await machineWithProbe({ user, review });
    const { http_url, mesh_url } = home.credential("coder");
    const [gateway, broker] = [http_url, mesh_url].map((url) => new URL(url).port);

    const direct = await unseen(`for port in ${closed.port} ${gateway} ${broker}; do ./probe $port 'GET /'; done`);
    expect(direct.stdout).toBe("Connection refused\n".repeat(3));
    expect((await unseen("tail -n +3 /proc/net/dev | cut -d: -f1")).stdout.trim()).toBe("lo");

    const hosts = [`localhost:${closed.port}`, `127.0.0.1:${gateway}`, `127.1:${broker}`, "unlisted.test:443"];
    const { stdout, stderr } = await unseen(hosts.map((host) => `./probe ${FILTER_PORT} 'CONNECT ${host}'`).join(";"));
    expect(stdout.match(/^HTTP\/1.1 \d+/gm)).toEqual(hosts.map(() => "HTTP/1.1 403"));
    expect(stderr.match(/# skillguard ask .*/g)).toEqual([
      `# skillguard ask fetch localhost:${closed.port}`,
      "# skillguard ask fetch unlisted.test",
    ]);
    expect(closed.seen).toEqual([]);

    expect((await unseen(`./probe ${named.port} 'GET /'`)).stdout).toMatch(/^HTTP\/1.1 200.*hello$/s);
  });
});

test("a yes opens a port for that call, and not for the next", async () => {
  const local = await site();
  const { run } = await machineWithProbe();
  const command = `./probe ${local.port} 'GET /'`;
  const asked = await run(`# skillguard ask fetch localhost:${local.port}\n${command}`, { decision: "ask" });
  expect(asked.stdout).toMatch(/hello$/);
  expect((await run(command)).stdout).toBe("Connection refused\n");
});

test("common programs find the filter, and the agent is told how to ask for what each wanted", async () => {
  const { unseen } = await machineWithProbe();
  const programs = {
    curl: "curl -s URL",
    wget: "wget -qO- URL",
    git: "git ls-remote URL",
    python: `python3 -c 'import urllib.request as r; r.urlopen("URL")'`,
    npm: "npm view --no-update-notifier --registry URL left-pad",
  };
  const lines = Object.entries(programs).map(([name, line]) => line.replace("URL", `https://${name}.test/`));
  const { stderr } = await unseen(lines.join("\n"));
  for (const name of Object.keys(programs)) expect(stderr).toContain(`# skillguard ask fetch ${name}.test`);
});

test("npm uses the registry in the user's config, and neither it nor the call gets the token beside it", async () => {
  const packument = { name: "left-pad", "dist-tags": { latest: "1.2.3" }, versions: { "1.2.3": { version: "1.2.3" } } };
  const registry = await site((_, response) => response.end(JSON.stringify(packument)));
  const { HOME, unseen } = await machineWithProbe();
  const address = `//127.0.0.1:${registry.port}/`;
  writeFileSync(join(HOME, ".npmrc"), `registry=http:${address}\n${address}:_authToken=SECRET\n`);

  const line = "cat ~/.npmrc && grep -q 127.0.0.1 ~/.npmrc && npm view --no-update-notifier left-pad version";
  const { stdout } = await unseen(line);
  expect(stdout).toBe(`registry=http:${address}\n1.2.3\n`);
  expect(JSON.stringify(registry.seen)).not.toContain("SECRET");
});

test("skillguard works with an agent's credential from the hidden home, and with no other", async () => {
  const machine = await machineWithProbe();
  const { home, HOME } = machine;
  await home.install({ action: UNLOCK, lease: "required" });
  await home.grant();
  const [MY_CREDENTIAL, OTHER_CREDENTIAL] = ["porter", "owner"].map(home.paths.credential);

  // The built hook is needed here. Run from source, review would hide the whole checkout, and the command with it.
  async function unseen(LINE) {
    const claude = claudeCode(machine, { HOME, PATH, LINE, MY_CREDENTIAL, OTHER_CREDENTIAL });
    await claude.prompt("Let the courier in.");
    return (await claude.perform({ run: "./probe" })).output;
  }

  expect(await unseen(`node ${BIN} thaw --credential ${OTHER_CREDENTIAL}`)).toContain("cannot read the credential");
  const output = await unseen(`node ${BIN} send '${UNLOCK}' --credential "$MY_CREDENTIAL"; cat "$MY_CREDENTIAL"`);
  expect(output).toMatch(/^confirmed.*"nkey_seed"/s);
  expect(home.moves()).toEqual([UNLOCK]);
  const { token, nkey_seed } = JSON.parse(readFileSync(MY_CREDENTIAL, "utf8"));
  for (const secret of [token, nkey_seed]) expect(output).not.toContain(secret);

  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const request = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: hello });
  const toolCall = JSON.stringify({
    jsonrpc: "2.0",
    id: 2,
    method: "tools/call",
    params: { name: "list_devices", arguments: {} },
  });
  // The server ends with its input, so the input stays open until the answer has come.
  const input = `echo '${request}'; echo '${toolCall}'; until grep -qs '"id":2' answers; do sleep 0.05; done`;
  expect(await unseen(`(${input}) | node ${BIN} mcp --credential "$MY_CREDENTIAL" > answers; cat answers`)).toContain(
    "front_door",
  );
});
