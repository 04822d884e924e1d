import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/files.ts";
import { startHome } from "../support/home.ts";

const command = (task_id) => ({ type: "command", recipient_id: "butler", task_id });

test("an inbox whose messages were lost in a power cut, and whose reader's place was not, still delivers", async () => {
  const home = await startHome();
  const paths = readdirSync(home.paths.mesh, { recursive: true });
  const messages = join(
    home.paths.mesh,
    paths.find((path) => path.endsWith("INBOX_butler/msgs")),
  );
  const earlier = folder();
  await home.restart(() => cpSync(messages, earlier, { recursive: true }));

  const before = await home.inboxOf("butler");
  for (const id of ["t-1", "t-2", "t-3"]) await home.send("porter", command(id));
  await expect.poll(() => before).toHaveLength(3);
  await home.restart(() => {
    rmSync(messages, { recursive: true });
    cpSync(earlier, messages, { recursive: true });
  });

  const after = await home.inboxOf("butler");
  await home.send("porter", command("t-4"));
  await expect.poll(() => after).toMatchObject([{ task_id: "t-4" }]);
});
