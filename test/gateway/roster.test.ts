import { expect, test } from "vitest";
import { skillguard } from "../support/cli.ts";
import { startHome } from "../support/home.ts";

test("the roster marks a principal whose credential was revoked, until it has a new one", async () => {
  const home = await startHome({}, { skills: [] });
  const revoked = async () => (await home.call("owner", "roster")).filter((principal) => principal.revoked);
  await home.call("porter", "hello");
  await home.call("owner", "credential.revoke", { id: "porter" });
  expect(await revoked()).toMatchObject([{ id: "porter", online: false }]);
  expect((await skillguard("roster", "--home", home.paths.dir)).stdout).toMatch(/^porter +agent \(revoked\)/m);

  await home.call("owner", "credential.rotate", { id: "porter" });
  expect(await revoked()).toEqual([]);
});
