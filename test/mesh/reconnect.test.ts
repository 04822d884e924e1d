import { expect, onTestFinished, test, vi } from "vitest";
import { serverPids } from "../support/broker.ts";
import { startHome } from "../support/home.ts";
import { http } from "../support/raw.ts";

test("the gateway and its clients find a restarted broker, though the clock has stepped back", async () => {
  const home = await startHome();
  await home.as("owner");
  const trueNow = Date.now;
  const stepped = vi.spyOn(Date, "now").mockImplementation(() => trueNow() - 86_400_000);
  onTestFinished(() => stepped.mockRestore());

  process.kill(serverPids(home.paths.dir)[0], "SIGKILL");
  await expect.poll(async () => (await http(home, "/readyz")).status).toBe(503);
  await expect.poll(async () => (await http(home, "/readyz")).status).toBe(200);
  await expect.poll(() => home.call("owner", "status")).toMatchObject({ ready: true });
});
