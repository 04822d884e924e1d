import { expect, test } from "vitest";
import { BRIEFLY, openDevices } from "../adapter/open-devices.ts";
import { entity, fakeHomeAssistant, TOKEN } from "../fakes/home-assistant.ts";

/** Opens one entity, which starts as `initial`. Each call then makes it pass through the next list in `reactions`. */
async function device(kind, initial, reactions, { keys = {}, unit = "°C" } = {}) {
  const id = `${kind}.it`;
  const ha = await fakeHomeAssistant({ [id]: initial });
  ha.temperatureUnit = unit;
  ha.onCall = () => {
    for (const step of reactions.shift() ?? []) ha.set(id, ...step);
  };
  const section = {
    home_assistant: { url: ha.url, token_file: "token" },
    devices: { it: entity(id, { kind, ...keys }) },
  };
  const { it } = await openDevices(section, { token: TOKEN });
  return { ...it, calls: () => ha.calls.map(({ service, service_data }) => [service, service_data]) };
}

const at = (state, current_position, more = {}) => [state, { current_position, ...more }];

test("a cover's verbs are its services, and stop ends the move before it", async () => {
  const it = await device("cover", at("closed", 0), [
    [at("opening", 0), at("open", 49)],
    [at("opening", 60)],
    [at("open", 70)],
    [at("closing", 70), at("open", 1)],
  ]);
  expect(await it.outcomeOf("set", { position: 50 })).toBe("confirmed");
  const opening = it.outcomeOf("open");
  await it.shows({ isMoving: true });
  expect([await it.outcomeOf("stop"), await opening]).toEqual(["confirmed", "failed"]);
  expect(await it.outcomeOf("close")).toBe("confirmed");
  expect(it.calls()).toEqual([
    ["set_cover_position", { position: 50 }],
    ["open_cover", {}],
    ["stop_cover", {}],
    ["close_cover", {}],
  ]);
});

test("a light's brightness is sent in percent and read out of 255", async () => {
  const it = await device("light", "off", [[["on", { brightness: 102 }]], [["off"]]]);
  expect(await it.outcomeOf("on", { brightness: 40 })).toBe("confirmed");
  await it.shows({ state: "on", values: { brightness: 40 } });
  expect(await it.outcomeOf("off")).toBe("confirmed");
  expect(it.calls()).toEqual([
    ["turn_on", { brightness_pct: 40 }],
    ["turn_off", {}],
  ]);
});

test.each([
  ["°F", "°C", 21, 69.8, 70, 21.1],
  ["°F", "°F", 70, 70, 70, 70],
  ["°C", "°F", 70, 21.1, 21, 69.8],
])(
  "in a Home Assistant that uses %s, a thermostat in %s is set to %d",
  async (unit, ours, asked, sent, held, shown) => {
    const it = await device("climate", ["heat", { temperature: 0 }], [[["heat", { temperature: held }]]], {
      unit,
      keys: { unit: ours },
    });
    expect(await it.outcomeOf("set", { temperature: asked })).toBe("confirmed");
    expect(it.calls()).toEqual([["set_temperature", { temperature: sent }]]);
    await it.shows({ state: "on", values: { temperature: shown } });
  },
);

test("a command that the entity cannot obey fails unsent", async () => {
  const lamp = await device("light", ["off", { supported_color_modes: ["onoff"] }], []);
  const heating = await device("climate", ["heat", { temperature: 20, min_temp: 7, max_temp: 30 }], []);
  expect((await lamp.perform("on", { brightness: 40 })).reason).toContain("cannot be dimmed");
  expect((await heating.perform("set", { temperature: 5 })).reason).toContain("only from 7 to 30 °C");
  expect([...lamp.calls(), ...heating.calls()]).toEqual([]);
});

test("a move that falls short, or that Home Assistant only assumes, is not confirmed", async () => {
  const garage = { device_class: "garage" };
  const cases = {
    "a cover that is open, but not fully": ["cover", at("closed", 0), at("open", 60), ["open"]],
    "a cover that is passing the position": ["cover", at("closed", 0), at("opening", 50), ["set", { position: 50 }]],
    "a garage door that is nearly closed": ["cover", at("open", 100, garage), at("open", 1, garage), ["close"]],
    "an assumed state": ["cover", "open", ["closed", { assumed_state: true }], ["close"]],
    "a cover that ignores stop": ["cover", at("opening", 10), at("opening", 20), ["stop"]],
    "a light at another brightness": ["light", "off", ["on", { brightness: 255 }], ["on", { brightness: 40 }]],
    "a light with no brightness": ["light", "off", ["on"], ["on", { brightness: 40 }]],
    "a room that has reached the temperature": [
      "climate",
      ["heat", { temperature: 20 }],
      ["heat", { temperature: 20, current_temperature: 22 }],
      ["set", { temperature: 22 }],
    ],
  };
  await Promise.all(
    Object.entries(cases).map(async ([name, [kind, initial, reaction, command]]) => {
      const it = await device(kind, initial, [[reaction]], { keys: BRIEFLY });
      expect(await it.outcomeOf(...command), name).toBe("unknown");
    }),
  );
});
