// Follows docs/how-to/report-presence.md. The config, the policy and the requests are read from that page.
import { expect, test } from "vitest";
import { parse } from "yaml";
import { HOUR } from "../../core/base/time.ts";
import { fakeHomeAssistant, TOKEN } from "../fakes/home-assistant.ts";
import { configWith, devices, simulated } from "../support/config.ts";
import { idsOf, startHome } from "../support/home.ts";
import { fencesIn, read } from "./markdown.ts";

const FENCES = fencesIn(read("docs/how-to/report-presence.md"));
const tagged = (name) => FENCES.filter(({ tag }) => tag === name).map(({ text }) => text);
const [PHONES, HOME_ASSISTANT] = tagged("config-part").map((text) => parse(text));
const [ARRIVAL, POSITION] = tagged("owntracks");
const [SHORTCUT] = tagged("shortcut");

/** A home with the page's policy, and with an agent that needs only a resident to open the garage. */
async function homeWith(config, files = {}) {
  const home = await startHome(configWith(devices({ garage: simulated("cover") }), config), { skills: [], files });
  await home.install(parse(tagged("policy")[0]));
  await home.grant({ scope: ["open(garage)"], duration_sec: 100 * HOUR });

  return {
    ...home,
    obstacles: async () => idsOf(await home.command("porter", "open(garage)", { dryRun: true })),
    fact: async (name) => (await home.call("owner", "state")).facts.find(({ fact }) => fact === name),

    /** Sends one of the page's requests from a phone. `changes` are merged into its body, or else are its body. */
    async request(written, phone, changes = {}) {
      const { token, http_url } = home.credential(phone);
      const [head, body] = written
        .replace("TOKEN", token)
        .replace("CREDENTIALS", btoa(`${phone}:${token}`))
        .replace(/"tst":\d+/, `"tst":${Math.floor(home.clock.now())}`)
        .split("\n\n");
      const [first, ...headers] = head.split("\n");
      const [method, path] = first.split(" ");
      const response = await fetch(http_url + path, {
        method,
        headers: headers.map((line) => line.split(": ")),
        body: typeof changes === "string" ? changes : JSON.stringify({ ...JSON.parse(body), ...changes }),
      });
      return { status: response.status, body: await response.json() };
    },
  };
}

test("OwnTracks and a Shortcut report for two residents, and a late message or a dead phone opens nothing", async () => {
  const home = await homeWith(PHONES);
  const alex = (written, changes) => home.request(written, "alex_phone", changes);
  const sam = (changes) => home.request(SHORTCUT, "sam_phone", changes);
  const accepted = { status: 200, body: [] };
  const ago = (seconds) => Math.floor(home.clock.now() - seconds);
  expect(await home.obstacles()).toEqual(["near"]);

  // A queue that arrives late sets the value, and is not fresh.
  expect(await alex(ARRIVAL, { tst: ago(HOUR) })).toEqual(accepted);
  expect(await alex(POSITION, { tst: ago(600) })).toEqual(accepted);
  expect(await home.fact("alex_near")).toMatchObject({ value: true, source: "alex_phone" });
  for (const tst of [undefined, ago(-HOUR)]) await alex(POSITION, { tst });
  expect(await home.obstacles()).toEqual(["near"]);

  await alex(ARRIVAL);
  expect(await home.obstacles()).toEqual([]);

  // None of these says that Alex has left, and none may hold up the app's queue.
  const others = [{ event: "leave", desc: "Work" }, { event: "leave", tst: ago(60) }, { _type: "lwt" }, ""];
  for (const changes of others) expect(await alex(ARRIVAL, changes)).toEqual(accepted);
  expect(await sam({ value: false })).toMatchObject({ status: 200, body: { value: false } });
  expect(await home.obstacles()).toEqual([]);

  for (const [written, changes, value] of [
    [ARRIVAL, { event: "leave" }, false],
    [POSITION, { inregions: ["Town", "home "] }, true],
    [POSITION, { inregions: ["Homestead"] }, false],
    [POSITION, {}, true],
    [POSITION, { inregions: undefined }, false],
  ]) {
    await alex(written, changes);
    expect((await home.fact("alex_near")).value, JSON.stringify(changes)).toBe(value);
  }
  expect(await home.obstacles()).toEqual(["near"]);
  await sam();
  expect(await home.obstacles()).toEqual([]);
  expect(JSON.stringify([await home.audit(), home.log.lines])).not.toContain("51.5014");

  // Sam's phone dies at home.
  home.clock.advance(301);
  expect(await home.obstacles()).toEqual(["near"]);
  home.clock.advance(25 * HOUR);
  await expect.poll(home.alerts).toContain("sensor_silent sam_phone");
  expect(await home.fact("sam_near")).toMatchObject({ value: true, unheard: true });
  await alex(ARRIVAL);
  expect(await home.obstacles()).toEqual([]);

  // Each mistake is told what to do.
  const refusalOf = async (answer) => `${(await answer).status} ${(await answer).body.error.message}`;
  expect(await refusalOf(sam({ value: "true" }))).toMatch(/^400 sam_near must be .*(boolean|true or false)/);
  expect(await refusalOf(alex(ARRIVAL, { _type: "encrypted" }))).toMatch(/^400 .*Clear the encryption key/);
  expect(await refusalOf(alex(ARRIVAL, "{"))).toMatch(/^400 the OwnTracks message is not valid JSON/);
  expect(await refusalOf(alex(ARRIVAL.replace("alex_near", "alex_naer")))).toMatch(/^404 .*Did you mean "alex_near"/);
  for (const path of ["/owntracks", "/owntracks/alex_near", "/owntracks/alex_near/Home/"])
    expect(await refusalOf(alex(ARRIVAL.replace(/\/owntracks\S+/, path)))).toMatch(/^404 .*<fact>\/<region>/);
  expect(await refusalOf(home.request(ARRIVAL, "sam_phone"))).toMatch(/^403 sam_phone is not a source of alex_near/);
  const fromLostPhone = ARRIVAL.replace("CREDENTIALS", btoa(`alex_phone:${home.credential("alex_phone").token}`));
  await home.call("owner", "credential.revoke", { id: "alex_phone" });
  expect(await refusalOf(home.request(fromLostPhone, "sam_phone"))).toMatch(/^401 .*as the password/);
});

test("Home Assistant's app reports an arrival, and a position that it restores opens nothing", async () => {
  const at = (latitude) => ({ source_type: "gps", battery_level: 81, latitude, longitude: -0.1419, gps_accuracy: 12 });
  const ha = await fakeHomeAssistant({
    "device_tracker.alex_phone": ["home", at(51.5014)],
    "device_tracker.sam_phone": ["not_home", at(51.6)],
  });
  const config = configWith({ adapters: { house: { home_assistant: { url: ha.url } } } }, HOME_ASSISTANT);
  const home = await homeWith(config, { "home-assistant.token": TOKEN });
  const isNear = (name) => async () => (await home.fact(name)).value;

  await expect.poll(isNear("alex_near")).toBe(true);
  await expect.poll(isNear("sam_near")).toBe(false);
  expect(await home.obstacles()).toEqual(["near"]);

  ha.set("device_tracker.sam_phone", "home", at(51.5014));
  await expect.poll(home.obstacles).toEqual([]);
  ha.set("device_tracker.alex_phone", "Work", at(51.52));
  await expect.poll(isNear("alex_near")).toBe(false);
  expect(await home.obstacles()).toEqual([]);

  await home.pass(301);
  expect(await home.obstacles()).toEqual(["near"]);
});
