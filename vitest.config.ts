import { defineConfig } from "vitest/config";

const project = (name: string, include: string[], more = {}) => ({
  extends: true as const,
  test: { name, include, ...more },
});

export default defineConfig({
  test: {
    // Generous, because they only bound a failure. No test asserts on speed.
    testTimeout: 30_000,
    hookTimeout: 30_000,
    expect: { poll: { timeout: 15_000, interval: 20 } },
    maxWorkers: 3,
    // Loading the source afresh for each file would take a third of the time.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    projects: [
      project("quick", ["test/**/*.test.ts"], {
        exclude: ["test/system/**", "test/sandbox/**", "test/peers/**", "test/faults/**", "test/crash/**"],
      }),
      // The MQTT drivers' tests run a second time here, on Mosquitto.
      project("system", ["test/system/*.test.ts", "test/mqtt/*.test.ts"], {
        env: { TEST_BROKER: "mosquitto" },
        testTimeout: 90_000,
      }),
      project("sandbox", ["test/sandbox/*.test.ts"], { testTimeout: 90_000 }),
      project("faults", ["test/faults/*.test.ts", "test/crash/*.test.ts"]),
      project("peers", ["test/peers/*.test.ts"], { testTimeout: 180_000, hookTimeout: 1_800_000 }),
    ],
  },
});
