import { expect, test } from "vitest";
import { gatewayAt } from "../../adapters/hosts/shared/gateway.ts";
import { selfSigned } from "../support/certificate.ts";
import { UNLOCK } from "../support/config.ts";
import { startHome } from "../support/home.ts";
import { invite, joinAt, works } from "../support/joining.ts";

test("with TLS, clients, hooks and a host that joins all hold the gateway to its certificate", async () => {
  const { cert, key } = selfSigned("100.64.0.1");
  const tls = { cert_file: cert, key_file: key };
  const home = await startHome({ tls });
  expect((await home.command("owner", UNLOCK)).outcome).toBe("confirmed");

  const url = await invite(home, "porter");
  expect((await joinAt(url.replace(/\.\w+$/, ".00"))).stderr).toContain("not the one in the invitation");
  const { file } = await joinAt(url);
  expect(await works(file)).toBe(true);
  expect((await gatewayAt(file)("hello", {}, AbortSignal.timeout(10_000))).id).toBe("porter");
  const owner = home.credential("owner");
  expect(await works({ ...owner, tls: { ...owner.tls, name: "other.example" } })).toBe(false);
});
