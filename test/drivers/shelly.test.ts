import { expect, test } from "vitest";
import { fakeShelly } from "../fakes/shelly.ts";
import { jsonServer } from "../fakes/websocket.ts";
import { real, startHomeWithAdapter } from "../support/adapter-home.ts";

const homeFor = ({ url }, password, more = {}) =>
  startHomeWithAdapter(
    { devices: { lamp: real({ driver: "shelly", url, password_file: password && "password", ...more }) } },
    { files: { password: password ?? "" } },
  );

test("it logs in by digest, answers a new challenge, and sets a timer only with on", async () => {
  const shelly = await fakeShelly("secret");
  const home = await homeFor(shelly, "secret", { max_on: "1m" });
  expect(await home.outcomeOf("on(lamp)")).toBe("confirmed");
  shelly.nonce += 100;
  for (const _ of [1, 2]) expect(await home.outcomeOf("off(lamp)")).toBe("confirmed");
  expect(shelly.sets).toEqual([
    { id: 0, on: true, toggle_after: 60 },
    { id: 0, on: false },
    { id: 0, on: false },
  ]);
});

test("a pulse ends by the relay's own timer and is recorded, and its button is an alert", async () => {
  const shelly = await fakeShelly();
  const home = await homeFor(shelly);
  await home.outcomeOf("pulse(lamp)", { seconds: 0.3 });
  await expect
    .poll(() => home.audit({ kind: "safety_move" }))
    .toMatchObject([{ cause: "pulse", outcome: "confirmed" }]);
  shelly.press(true);
  await expect.poll(home.alerts).toEqual(["unexpected_move lamp"]);
});

test("a relay that accepts the call and stays off with an error has failed", async () => {
  const shelly = Object.assign(await fakeShelly(), { errors: ["overtemp"] });
  const home = await homeFor(shelly);
  expect(await home.command("owner", "on(lamp)")).toMatchObject({
    outcome: "failed",
    reason: "lamp refused: overtemp",
  });
});

test.each([
  ["wrong", "it refused the password"],
  [undefined, "it needs a password"],
])("the password %s is said plainly", async (password, reason) => {
  const home = await homeFor(await fakeShelly("secret"), password);
  expect(await home.command("owner", "on(lamp)")).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining(reason),
  });
});

test("it comes back after losing its connection", async () => {
  const shelly = await fakeShelly("secret");
  const home = await homeFor(shelly, "secret");
  shelly.drop();
  shelly.output = true;
  await home.reaches("lamp", "on");
});

test("a Gen1 Shelly, which has no /rpc, is named", async () => {
  const home = await homeFor(await jsonServer("/rpc", undefined, () => 404));
  expect((await home.command("owner", "on(lamp)")).reason).toContain("It may be a Gen1 Shelly");
});

test("a status with no usable output leaves the state unknown, and one about something else does not", async () => {
  const shelly = await fakeShelly();
  const home = await homeFor(shelly);
  const notify = (params, method = "NotifyStatus") => shelly.broadcast({ method, params });
  for (const [params, method] of [
    [{ "switch:0": { output: null } }],
    [{ "switch:0": null }],
    [{}, "NotifyFullStatus"],
  ]) {
    notify({ "switch:0": { output: true } });
    notify({ "switch:0": { apower: 3 }, "switch:1": { output: null } });
    await home.reaches("lamp", "on");
    notify(params, method);
    await home.reaches("lamp", "unknown");
  }

  shelly.broadcast('{"method":"NotifySta');
  await home.reaches("lamp", "off");
});
