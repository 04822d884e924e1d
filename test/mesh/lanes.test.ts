import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../core/config/load.ts";
import { createLanes } from "../../services/mesh/lanes.ts";
import { configWith } from "../support/config.ts";

test("each role's requests arrive on a connection that no other role shares", async () => {
  const principalsByConnection = new Map();
  const lanes = createLanes(
    async () => ({ close: async () => {} }),
    (connection) => ({
      setSubscriptions: async (principals) => principalsByConnection.set(connection, principals),
      stop() {},
    }),
  );
  onTestFinished(lanes.close);
  await lanes.setSubscriptions(loadConfig(JSON.stringify(configWith()), "skillguard.yaml"));
  expect([...principalsByConnection.values()].sort()).toEqual([
    ["house"],
    ["owner"],
    ["phone"],
    ["porter", "butler"],
    ["screen"],
  ]);
});
