import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startClock } from "../../services/system/clock.ts";
import { folder } from "../support/files.ts";

const FAILS = "echo 'Failed to parse bus message: Invalid argument' >&2; exit 1";
const shows = (ntp, synchronised) => `echo NTP=${ntp}; echo NTPSynchronized=${synchronised}`;

/** A clock on a machine whose only programs are these two scripts. `become` changes them and waits for a poll. */
async function clockWith(scripts) {
  const stub = (name) => `#!/bin/sh\necho >> "$PATH/${name}.calls"\n. "$PATH/${name}.script"\n`;
  const dir = folder({ timedatectl: stub("timedatectl"), busctl: stub("busctl") });
  const write = (more) => {
    for (const [name, script] of Object.entries(more)) writeFileSync(join(dir, `${name}.script`), script);
  };
  for (const name of ["timedatectl", "busctl"]) chmodSync(join(dir, name), 0o755);
  write({ busctl: FAILS, ...scripts });
  vi.stubEnv("PATH", dir);
  onTestFinished(() => vi.unstubAllEnvs());
  const clock = await startClock(0.01);
  onTestFinished(clock.stop);

  const calls = () => readFileSync(join(dir, "timedatectl.calls")).length;
  async function keepsWaitingThrough(more) {
    write(more);
    const before = calls();
    await expect.poll(calls).toBeGreaterThan(before + 1);
    expect(clock.synchronised()).toBe(false);
  }
  return { ...clock, write, keepsWaitingThrough };
}

test("no failure of timedatectl ends a wait for the time service, and its word does", async () => {
  const clock = await clockWith({ timedatectl: shows("yes", "no") });
  for (const timedatectl of [FAILS, "kill -9 $$", "exit 0", "echo NTP=yes"])
    await clock.keepsWaitingThrough({ timedatectl });
  clock.write({ timedatectl: shows("yes", "yes") });
  await expect.poll(clock.synchronised).toBe(true);
});

test("where a flat clock battery breaks timedatectl from the start, the time service is asked directly", async () => {
  const clock = await clockWith({ timedatectl: FAILS, busctl: "echo b true; echo b false" });
  expect(clock.synchronised()).toBe(false);
  clock.write({ busctl: "echo b true; echo b true" });
  await expect.poll(clock.synchronised).toBe(true);
});

test("with no time service to ask the clock is trusted, until one turns up that has not synchronised", async () => {
  const clock = await clockWith({ timedatectl: FAILS });
  expect(clock.synchronised()).toBe(true);
  clock.write({ timedatectl: shows("yes", "no") });
  await expect.poll(clock.synchronised).toBe(false);
  clock.write({ timedatectl: shows("no", "no") });
  await expect.poll(clock.synchronised).toBe(true);
});
