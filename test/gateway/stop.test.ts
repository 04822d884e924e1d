import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../services/gateway/index.ts";
import { readConfig } from "../../services/home/config.ts";
import { openKeyring } from "../../services/home/keyring.ts";
import { openMarks } from "../../services/home/marks.ts";
import { createNotifier } from "../../services/notify/index.ts";
import { createReviewer } from "../../services/reviewer/index.ts";
import { openStore } from "../../services/store/index.ts";
import { startHome } from "../support/home.ts";

// A start that fails half way leaves the broker's subscriptions open for a moment after the gateway has stopped.
test("a request that comes after the stop is refused, and leaves no row", async () => {
  const { paths, clock, log, stop } = await startHome();
  await stop();
  const store = openStore(paths.store);
  onTestFinished(store.close);
  const config = readConfig(paths);
  const noSecrets = () => undefined;
  const gateway = startGateway(
    {
      store,
      marks: openMarks(paths, log),
      mailboxes: { isReachable: () => false },
      clock,
      log,
      reviewer: createReviewer(store.profiles, noSecrets),
      notifier: createNotifier({ readSecret: noSecrets, log }),
    },
    { config, ...openKeyring(paths, config, store.verifiers.all()) },
  );

  await gateway.stop();
  await expect(gateway.dispatch({ principal: "owner", via: "nkey" }, "freeze", new Uint8Array())).rejects.toMatchObject(
    { code: "unavailable" },
  );
  expect(store.audit.list({ limit: 1 })).toMatchObject([{ kind: "stopped" }]);
});
