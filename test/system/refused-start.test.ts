// What `skillguard up` says about a home that cannot start.
import { expect, test } from "vitest";
import { homeAt } from "../../services/home/layout.ts";
import { writeMoveRecord } from "../../services/home/move-record.ts";
import { commandsOn } from "../support/cli.ts";
import { folder } from "../support/files.ts";
import { startHome } from "../support/home.ts";

const refusalOf = async (dir) => (await commandsOn(dir)("up")).json.error.message;

test("up names everything that refers to a principal that was removed while the home was stopped", async () => {
  const home = await startHome({}, { skills: [] });
  const { id } = await home.grant({ grantee: "butler" });
  await home.stop();
  home.edit({ principals: { butler: undefined } });
  expect(await refusalOf(home.paths.dir)).toMatch(new RegExp(`^butler cannot be removed yet.*${id}`, "s"));
});

test("up says how to finish a move that was interrupted before the config had arrived", async () => {
  const home = homeAt(folder());
  const current = { stage: "arriving", id: "move", at: 0, file: "home.move", restore_id: "restore" };
  writeMoveRecord(home, { current, finished: [] });
  expect(await refusalOf(home.dir)).toContain("skillguard restore home.move");
});
