import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { HOUR, MINUTE } from "../../core/base/time.ts";
import { UNLOCK } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";

/** A webhook on loopback that keeps the notifications that it is sent. */
async function startWebhook() {
  const pushes = [];
  const server = createServer(async (request, response) => {
    pushes.push(JSON.parse(await text(request)));
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { pushes, notify: [{ webhook: `http://127.0.0.1:${server.address().port}/` }] };
}

test("a home raises, mutes and folds its alerts, and a restart neither repeats nor forgets them", async () => {
  const { pushes, notify } = await startWebhook();
  const home = await startHome(
    {
      notify,
      principals: { phone: { silent_after: "1h" } },
      facts: {
        smoke: { type: "boolean", sources: ["owner"] },
        battery: { type: "number", sources: ["phone"], record: true },
      },
      alerts: [
        { id: "smoke", when: { fact: "smoke", value: true }, priority: "high" },
        { id: "porter_in", when: { action: UNLOCK, by: "porter" }, priority: "low" },
        { id: "quiet_butler", when: { subject: "butler" }, priority: "mute" },
        { id: "quiet_adapter", when: { subject: "house" }, priority: "mute" },
      ],
    },
    { skills: [] },
  );
  const alerts = async () => (await home.alerts()).filter((alert) => alert !== "adapter_silent house");
  const pushed = () => pushes.map(({ subject, priority }) => `${subject} ${priority}`);
  const near = { id: "near", field: "state.presence", op: "eq", value: true };
  await home.install({ action: UNLOCK, lease: "required", guards: [near] });

  // Bursts: of blocked commands, and of forbidden requests.
  for (let count = 0; count < 20; count++) await home.command("porter", UNLOCK);
  for (let count = 0; count < 10; count++) await expect(home.call("butler", "thaw")).rejects.toThrow("owner");
  expect(await alerts()).toEqual(["burst porter", "burst butler"]);

  // A move, and a fact that becomes true twice.
  await home.welcome({ duration_sec: 10 * HOUR });
  expect(await home.command("porter", UNLOCK)).toMatchObject({ outcome: "confirmed" });
  for (const value of [true, true, false, true, true]) await home.observe("owner", "smoke", value);
  expect((await alerts()).slice(2)).toEqual(["custom porter_in", "custom smoke", "custom smoke"]);
  await expect.poll(() => pushed().sort()).toEqual(["porter high", "porter_in low", "smoke high"]);
  await home.pass(MINUTE);
  await expect.poll(() => pushes.at(-1).message).toMatch(/^smoke is true\nThis happened on \w+ \d\d:\d\d\.$/);

  // A chatty fact.
  for (let value = 70; value > 0; value--) await home.observe("phone", "battery", value);
  expect(await home.audit({ kind: "fact_changed" })).toHaveLength(60);

  // The phone dies while the gateway is stopped, and a new rule already holds.
  home.edit({
    alerts: [
      { id: "smoke", when: { fact: "smoke", value: true } },
      { id: "flat", when: { fact: "battery", below: 10 } },
    ],
  });
  await home.restart(() => home.clock.advance(2 * HOUR));
  expect(idsOf(await home.command("porter", UNLOCK))).toEqual(["sensor"]);
  await home.observe("owner", "smoke", true);
  await expect.poll(async () => (await alerts()).slice(5)).toEqual(["sensor_silent phone", "custom flat"]);
  expect((await home.audit({ kind: "fact_changed" })).at(-1)).toMatchObject({ value: 1, skipped: 9 });

  // Only a new report of the fact itself makes that fact count again.
  await home.observe("phone", "battery", 100);
  expect(idsOf(await home.command("porter", UNLOCK))).toEqual(["sensor"]);
  await home.observe("phone", "presence", true);
  expect(await home.command("porter", UNLOCK)).toMatchObject({ outcome: "confirmed" });
  expect(await alerts()).toHaveLength(7);
});
