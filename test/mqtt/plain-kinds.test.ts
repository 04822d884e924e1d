import { expect, test } from "vitest";
import { BRIEFLY, openDevices } from "../adapter/open-devices.ts";
import { startBroker } from "../support/mqtt.ts";

/** Opens one device. `answers` gives, for each "topic payload" that it may be sent, the messages with which it answers. */
async function device(kind, keys, answers = {}) {
  const broker = await startBroker();
  const peer = await broker.peer();
  peer.client.on("message", (topic, payload) => {
    for (const message of answers[`${topic} ${payload}`] ?? []) peer.say(...message);
  });
  const it = { kind, driver: "mqtt", command_topic: "set", state_topic: "state", ...keys };
  return { peer, ...(await openDevices({ mqtt: { url: broker.url }, devices: { it } })).it };
}

test("a cover with a topic for its position is open only once it has stopped there", async () => {
  const it = await device(
    "cover",
    { position: { command_topic: "position/set", state_topic: "position", max: 255 } },
    {
      "set OPEN": [
        ["state", "opening"],
        ["position", 255],
        ["state", "open"],
      ],
      "position/set 128": [
        ["state", "closing"],
        ["position", 126],
        ["state", "stopped"],
      ],
      "set CLOSE": [
        ["state", "CLOSED"],
        ["position", 0],
      ],
    },
  );
  expect(await it.outcomeOf("open")).toBe("confirmed");
  expect(it.reports.slice(-3).map(({ isMoving }) => isMoving)).toEqual([true, true, false]);
  expect(await it.outcomeOf("set", { position: 50 })).toBe("confirmed");
  await it.shows({ state: "open", values: { position: 49 } });
  expect(await it.outcomeOf("close")).toBe("confirmed");
});

test("a cover may report nothing but its position, bare or in JSON", async () => {
  const bare = await device("cover", { position: {}, inverted: true }, { "set 70": [["state", 70]] });
  expect(await bare.outcomeOf("set", { position: 30 })).toBe("confirmed");

  const position = { payload: '{"go": $position}', property: "shutter.at" };
  const json = await device("cover", { position }, { 'set {"go": 0}': [["state", { shutter: { at: 0 } }]] });
  expect(await json.outcomeOf("set", { position: 0 })).toBe("confirmed");
  await json.shows({ state: "closed" });
});

test("a cover with no position has no set, and a jam fails its command", async () => {
  const it = await device("cover", {}, { "set OPEN": [["state", "open"]], "set CLOSE": [["state", "jammed"]] });
  expect(await it.outcomeOf("open")).toBe("confirmed");
  expect((await it.perform("set", { position: 5 })).reason).toContain("has no verb set");
  expect(await it.perform("close")).toEqual({ outcome: "failed", reason: "it is jammed" });
});

test("a cover with no position that stops is open after opening, but is not known to be closed after closing", async () => {
  const it = await device("cover", {});
  for (const [travel, state] of [
    ["opening", "open"],
    ["closing", "unknown"],
  ]) {
    for (const said of [travel, "stopped"]) await it.peer.say("state", said);
    await it.shows({ state, isMoving: false });
  }
});

test("a light is sent its brightness before ON, or one message if both share a topic", async () => {
  const apart = await device(
    "light",
    { brightness: { command_topic: "level/set", state_topic: "level" } },
    { "level/set 102": [["level", 102]], "set ON": [["state", "ON"]] },
  );
  expect(await apart.outcomeOf("on", { brightness: 40 })).toBe("confirmed");
  expect(apart.peer.heard(/set$/)).toEqual(["level/set 102", "set ON"]);

  const brightness = { payload: '{"state":"ON","brightness":$brightness}', property: "brightness" };
  const json = await device(
    "light",
    { property: "state", brightness },
    { 'set {"state":"ON","brightness":3}': [["state", { state: "ON", brightness: 3 }]] },
  );
  expect(await json.outcomeOf("on", { brightness: 1 })).toBe("confirmed");
  expect(json.peer.heard(/set$/)).toHaveLength(1);
});

test("a thermostat that rounds to half a degree confirms, and one that stays half a degree away does not", async () => {
  const [rounds, stays] = await Promise.all([
    device("climate", { property: "target" }, { "set 21.3": [["state", { target: 21.5 }]] }),
    device("climate", BRIEFLY, { "set 20.5": [["state", "20.0"]] }),
  ]);
  expect(await rounds.outcomeOf("set", { temperature: 21.3 })).toBe("confirmed");
  expect(await stays.outcomeOf("set", { temperature: 20.5 })).toBe("unknown");
  await stays.shows({ values: { temperature: 20 } });
});

test("a generic verb sends a payload or JSON, to its own topic if it has one", async () => {
  const args = { speed: { type: "number", min: 1, max: 3 } };
  const verbs = {
    off: { payload: "OFF", until: { state: "OFF" } },
    set: { topic: "speed/set", payload: "speed=$speed", args, until: { speed: "$speed" } },
    boost: { data: { mode: "boost" }, until: { state: "ON", mode: "boost" } },
  };
  const it = await device(
    "generic",
    { verbs },
    {
      "set OFF": [["state", "OFF"]],
      "speed/set speed=2": [["state", { speed: 2 }]],
      'set {"mode":"boost"}': [["state", { state: "ON", mode: "boost" }]],
    },
  );
  for (const command of [["off"], ["set", { speed: 2 }], ["boost"]])
    expect(await it.outcomeOf(...command)).toBe("confirmed");
});

test("a value that is no number, or is off the scale, makes the state unknown", async () => {
  const it = await device("cover", { position: { state_topic: "position" } });
  for (const garbage of ["255", "-3", "half", "{}", "Infinity"]) {
    await it.peer.say("position", 40);
    await it.shows({ state: "open" });
    await it.peer.say("position", garbage);
    await it.shows({ state: "unknown" });
  }
});
