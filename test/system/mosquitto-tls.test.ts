import { expect, test } from "vitest";
import { zigbeeLock } from "../fakes/mqtt-devices.ts";
import { real, startMqttHome } from "../support/adapter-home.ts";
import { selfSigned } from "../support/certificate.ts";
import { UNLOCK } from "../support/config.ts";
import { startBroker } from "../support/mqtt.ts";
import { freePort } from "../support/net.ts";

/** An unlock through a TLS listener that demands the client's certificate, with these changes to the right config. */
async function unlockOverTls(changes = {}, certifiedAddress = "127.0.0.1") {
  const [server, client, port] = [selfSigned(certifiedAddress), selfSigned("127.0.0.1"), await freePort()];
  const tls = [`certfile ${server.cert}`, `keyfile ${server.key}`, `cafile ${client.cert}`, "require_certificate true"];
  const broker = await startBroker({ settings: [`listener ${port} 127.0.0.1`, ...tls] });
  await zigbeeLock(broker, "door");
  const mqtt = {
    url: `mqtts://127.0.0.1:${port}`,
    ca_file: server.cert,
    cert_file: client.cert,
    key_file: client.key,
    ...changes,
  };
  const site = await startMqttHome(broker, {
    mqtt,
    devices: { front_door: real({ driver: "zigbee2mqtt", name: "door" }) },
  });
  return site.command("owner", UNLOCK);
}

test("a lock is driven over TLS, with a client certificate", async () => {
  expect((await unlockOverTls()).outcome).toBe("confirmed");
});

test.each([
  ["the broker's certificate is not trusted", [{ ca_file: undefined }], "TLS failed"],
  ["it is for another address", [{}, "127.0.0.2"], "TLS failed"],
  ["ours is missing", [{ cert_file: undefined, key_file: undefined }], "no connection to the MQTT broker"],
  ["a file cannot be read", [{ key_file: "absent.pem" }], "cannot read absent.pem"],
])("a command fails, and says why, if %s", async (_, setUp, reason) => {
  expect(await unlockOverTls(...setUp)).toMatchObject({ outcome: "failed", reason: expect.stringContaining(reason) });
});
