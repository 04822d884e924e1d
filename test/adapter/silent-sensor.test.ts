import { expect, onTestFinished, test, vi } from "vitest";
import { openSensor } from "../../adapters/devices/sensor.ts";
import { HOUR } from "../../core/base/time.ts";

test("a replay of a dead sensor's last reading does not bring it back, and a new reading does, for a time", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const readings = [];
  const sensor = openSensor(
    "alex_phone",
    { fact: "alex_near", driver: "home_assistant", entity: "device_tracker.alex_phone", silent_after: 13 * HOUR },
    { observe: ({ reading }) => readings.push(reading), setAvailable() {}, silent() {} },
  );
  const staySilent = () => vi.advanceTimersByTime(13 * HOUR * 1000);
  function reconnectTo(state) {
    sensor.lost("Home Assistant is restarting");
    sensor.heard(state, false);
    sensor.found();
  }

  sensor.heard("home", true);
  staySilent();
  reconnectTo("home");
  expect(readings.splice(0)).toEqual(["home", null]);

  reconnectTo("not_home");
  staySilent();
  expect(readings.splice(0)).toEqual(["not_home", null]);

  sensor.heard("not_home", true);
  expect(readings).toEqual(["not_home"]);
});
