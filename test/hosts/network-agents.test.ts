import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { gatewayAt } from "../../adapters/hosts/shared/gateway.ts";
import { connectAs } from "../../services/tools/connection.ts";
import { selfSigned } from "../support/certificate.ts";
import { UNLOCK } from "../support/config.ts";
import { startHome } from "../support/home.ts";
import { startNetwork } from "./network.ts";

async function confined(changes = {}) {
  const home = await startHome({ principals: { laptop: { role: "host" } }, ...changes });
  const network = await startNetwork({ credential: home.paths.credential("laptop") });
  const callWith = (token, path = "/v1/hello", method = "POST") =>
    network.ask(path, { method, headers: { authorization: `Bearer ${token}` } });
  return { home, network, callWith };
}

const withTls = () => {
  const { cert, key } = selfSigned("100.64.0.1");
  return { tls: { cert_file: cert, key_file: key } };
};

test.each([
  ["plain", () => ({})],
  ["TLS", withTls],
])(
  "an agent moves a device through the relay to a %s gateway, with a stand-in that is worthless outside",
  async (_, config) => {
    const { home, network } = await confined(config());
    await home.welcome();
    const file = home.paths.credential("porter");
    const { env, extra } = await network.allow({ agent_credentials: [file] });
    expect(extra).toEqual([{ from: expect.any(String), to: file }]);

    vi.stubEnv("SKILLGUARD_RELAY_PORT", env.SKILLGUARD_RELAY_PORT);
    const client = await connectAs({ credential: extra[0].from });
    // Another call starts, and names no credential.
    await network.allow();
    expect((await client.command(UNLOCK)).outcome).toBe("confirmed");
    await expect(client.call("thaw")).rejects.toMatchObject({ code: "forbidden" });
    await expect(connectAs({ as: "porter" })).rejects.toThrow("Name the agent's own --credential");

    const [standIn, real] = [readFileSync(extra[0].from, "utf8"), home.credential("porter")];
    for (const secret of [real.token, real.nkey_seed]) expect(standIn).not.toContain(secret);
    const outside = join(network.workspace, "outside.json");
    writeFileSync(outside, JSON.stringify({ ...real, token: JSON.parse(standIn).token }));
    await expect(gatewayAt(outside)("hello", {}, AbortSignal.timeout(10_000))).rejects.toMatchObject({
      code: "unauthenticated",
    });
  },
);

test("no credential but an agent's is shown, through a link, a doctored copy or a pipe", async () => {
  const { home, network } = await confined();
  const [link, copy, pipe] = ["link", "copy", "pipe"].map((name) => join(network.workspace, name));
  symlinkSync(home.paths.credential("owner"), link);
  writeFileSync(copy, JSON.stringify({ ...home.credential("porter"), token: home.credential("owner").token }));
  execFileSync("mkfifo", [pipe]);
  const others = [...["owner", "laptop", "phone"].map(home.paths.credential), link, copy];

  const { extra } = await network.allow({ agent_credentials: [...others, pipe, home.paths.config, "/nonexistent"] });
  expect(extra).toEqual([]);
  const refusals = network.refusals();
  expect(refusals.map(({ target }) => target).sort()).toEqual(others.sort());
  for (const refusal of refusals)
    expect(refusal).toMatchObject({ askable: false, reason: expect.stringContaining("can act only as an agent") });
});

test("a variable that names an agent's credential is kept, and one that names an owner's is not", async () => {
  const { home, network } = await confined();
  const [MY_CREDENTIAL, SKILLGUARD_CREDENTIAL] = ["porter", "owner"].map(home.paths.credential);
  const { env, extra } = await network.allow({}, { MY_CREDENTIAL, SKILLGUARD_CREDENTIAL });
  expect([env.MY_CREDENTIAL, env.SKILLGUARD_CREDENTIAL]).toEqual([MY_CREDENTIAL, undefined]);
  expect(extra.map(({ to }) => to)).toEqual([MY_CREDENTIAL]);
  expect(network.refusals()).toEqual([]);
});

test("the relay takes only an agent's token, and serves only operations", async () => {
  const { home, network, callWith } = await confined();
  await network.allow();
  const { token } = home.credential("porter");
  const tokens = [token, home.credential("owner").token, home.credential("laptop").token, "wrong", ""];
  expect(await Promise.all(tokens.map(async (one) => (await callWith(one)).status))).toEqual([200, 403, 403, 401, 401]);
  for (const [path, method] of [["/metrics", "GET"], ["/join"], ["/v1/../join"], ["/v1/hello", "GET"]])
    expect((await callWith(token, path, method)).text).toContain("it serves only POST /v1/");
});

test("a stand-in stops working when its agent is revoked, and says so when the gateway is down", async () => {
  const { home, network, callWith } = await confined();
  const { extra } = await network.allow({ agent_credentials: [home.paths.credential("porter")] });
  const { token } = JSON.parse(readFileSync(extra[0].from, "utf8"));
  expect((await callWith(token)).status).toBe(200);
  await home.call("owner", "credential.revoke", { id: "porter" });
  expect((await callWith(token)).status).toBe(401);
  await home.stop();
  expect(await callWith(token)).toMatchObject({ status: 503, text: expect.stringContaining("cannot be reached") });
});
