import { expect, test } from "vitest";
import { UNLOCK } from "../support/config.ts";
import { startHome } from "../support/home.ts";

test("removing a principal names everything that refers to it, in the order in which to mend it", async () => {
  const facts = { parcel: { type: "boolean", sources: ["butler"] } };
  const rules = [{ id: "no", actions: [UNLOCK], deny: [{ field: "envelope.sender_id", op: "eq", value: "butler" }] }];
  const home = await startHome({ facts, rules }, { skills: [] });
  await home.install({ action: UNLOCK, guards: [{ field: "state.parcel_source", op: "eq", value: "butler" }] }, "post");
  const { id } = await home.grant({ grantee: "butler", from: home.clock.now() + 600 });
  const everything = new RegExp(
    [
      "^butler cannot be removed yet",
      "1\\. .*the Skill post, at ",
      "2\\. .*yaml:1:\\d+  principals.porter.may_message.*facts.parcel.sources.*give it another source.*rules.deny",
      `3\\. .*reload.*${id}`,
    ].join(".*"),
    "s",
  );
  await expect(home.reload({ principals: { butler: undefined } })).rejects.toThrow(everything);
  expect(await home.call("owner", "lease.list")).toHaveLength(1);
  await expect(home.restart()).rejects.toThrow(everything);

  await home.restart(() => home.edit({ principals: { butler: { role: "agent" } } }));
  const mended = {
    rules: [],
    principals: { butler: undefined, porter: { may_message: [] } },
    facts: { parcel: { sources: ["owner"] } },
  };
  expect(await home.reload(mended)).toMatchObject({
    revoked: ["butler"],
    warnings: [expect.stringContaining(`revoked the lease ${id}`), expect.stringContaining("the Skill post")],
  });
});
