import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { withTimeout } from "../../core/base/timeout.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

test("a timeout fires after a garbage collection, also through a second signal", async () => {
  const signal = withTimeout(withTimeout(new AbortController().signal, 0.2), 3600);
  const aborted = once(signal, "abort");
  await setImmediate();
  collectGarbage();
  await aborted;
  expect(signal.reason.name).toBe("TimeoutError");
});

test("the other signal aborts it first, with its own reason", () => {
  const stopping = new AbortController();
  const signal = withTimeout(stopping.signal, 3600);
  stopping.abort("stopped");
  expect(signal.reason).toBe("stopped");
});
