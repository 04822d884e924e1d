import { expect, test } from "vitest";
import { skillguard } from "../support/cli.ts";
import { startHome } from "../support/home.ts";
import { startListener } from "../support/phones.ts";

test("notify test says so if a message arrives whose buttons a phone cannot use", async () => {
  const { url } = await startListener(() => 200);
  const home = await startHome({ notify: [{ ntfy: `${url}/phone`, owner: "owner" }] }, { skills: [] });
  expect(await skillguard("notify", "test", "--home", home.paths.dir)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/sent\nNote: a phone cannot reach http:\/\/127.*Set http.public_url/),
  });
});
