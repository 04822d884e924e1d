import { expect, test } from "vitest";
import { openStore } from "../../services/store/index.ts";
import { skillguard } from "../support/cli.ts";
import { ADAPTER_AWAY, UNLOCK } from "../support/config.ts";
import { startHome } from "../support/home.ts";
import { refuseStoreWrites } from "../support/store.ts";
import { append, manyCommands } from "./trail.ts";

/** Reads CSV in which every cell below the header is quoted. */
function recordsIn(csv) {
  const [header, ...lines] = csv.trim().split("\r\n");
  const cellsOf = (line) => [...line.matchAll(/"((?:[^"]|"")*)"/g)].map(([, cell]) => cell.replaceAll('""', '"'));
  const names = header.split(",");
  return lines.map((line) => Object.fromEntries(cellsOf(line).map((cell, index) => [names[index], cell])));
}

async function browserOf(home, principal) {
  const { url } = await home.call(principal, "login.link");
  const { headers } = await fetch(url, { redirect: "manual" });
  const [cookie, key] = [headers.get("set-cookie").split(";")[0], headers.get("location").split("=")[1]];
  const post = (path, input, more = { "skillguard-key": key }) =>
    fetch(new URL(path, url), { method: "POST", headers: { cookie, ...more }, body: JSON.stringify(input) });
  return {
    post,
    link: async (filter) => (await (await post("/export", filter)).json()).url,
    get: (path) => fetch(new URL(path, url), { headers: { cookie } }),
  };
}

test("the command line shows a delegated unlock that was refused at the claim, with or without a gateway", async () => {
  const home = await startHome({ ...ADAPTER_AWAY, timezone: "Asia/Kolkata" });
  const lease = await home.welcome({ grantee: "butler" });
  await home.send("porter", {
    type: "delegation",
    recipient_id: "butler",
    task_id: "errand",
    context_id: "c",
    hop_count: 0,
  });
  await home.command("butler", UNLOCK, { dryRun: true });
  await home.command("butler", UNLOCK, { id: "open", parentTaskId: "errand", wait: false });
  await home.observe("phone", "presence", false);
  await home.call("house", "claim", { requester_id: "butler", task_id: "open" });

  const audit = (words) => skillguard("audit", ...words.split(" "), "--home", home.paths.dir);
  const list = "list --actor porter --device front_door --decision block --since 1h";
  const [running, csv] = await Promise.all([audit(list), audit("export --csv --actor butler --kind decision")]);
  expect(running.stdout.split("\n").map((line) => line.replace(/^ +(\d+ {2}\S+\+05:30 {2})?/, ""))).toEqual([
    `allowed ${UNLOCK} from butler, then refused`,
    `on behalf of porter, under lease ${lease.id} from owner`,
    `refused house's claim of ${UNLOCK} from butler`,
    expect.stringMatching(/^present: /),
    expect.stringContaining("ended as refused"),
    "",
  ]);
  expect(csv.stdout).toMatch(/^seq,time,kind,actor,action,decision,outcome,task_id,note,text,params,failed,summary,/);
  expect(recordsIn(csv.stdout)).toMatchObject([
    { decision: "dry_run", status: "dry run" },
    { decision: "allow", status: "refused", lease: lease.id, issuer: "owner", origin: "porter" },
  ]);
  const { csv: outcomes } = await home.call("screen", "audit.csv", { kind: "outcome" });
  expect(recordsIn(outcomes)).toMatchObject([{ outcome: "refused", lease: lease.id, origin: "porter" }]);

  await home.stop();
  const [stopped, mistyped] = await Promise.all([audit(list), audit("export --csv --since noon")]);
  expect(stopped.stdout).toBe(running.stdout);
  expect(mistyped).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("such as 2h") });
});

test("a browser downloads every row that matches, by a link that serves only it, and only once", async () => {
  const home = await startHome({ audit: { keep_for: "3650d" } }, { skills: [] });
  await home.restart(() => {
    const store = openStore(home.paths.store);
    append(store, manyCommands(510));
    store.close();
  });
  const [viewer, owner] = [await browserOf(home, "screen"), await browserOf(home, "owner")];

  const { stdout } = await skillguard("audit", "list", "--actor", "porter", "--home", home.paths.dir);
  expect(stdout.match(/^ +\d+ {2}/gm)).toHaveLength(50);
  expect(stdout).toMatch(/\nEarlier rows match too.*--limit.*\n$/);

  const link = await viewer.link({ actor: "porter" });
  const download = await viewer.get(link);
  expect(download.headers.get("content-disposition")).toContain("attachment");
  const records = recordsIn(await download.text());
  expect([records.length, new Set(records.map(({ seq }) => seq)).size]).toEqual([1530, 1530]);

  const asAgent = { authorization: `Bearer ${home.credential("porter").token}` };
  const refusals = [
    await viewer.get(link),
    await owner.get(await viewer.link({})),
    await viewer.post("/export", {}, {}),
    await viewer.post("/export", {}, asAgent),
    await viewer.post("/export", { since: "noon" }),
  ];
  expect(refusals.map(({ status }) => status)).toEqual([404, 401, 401, 403, 400]);

  const cutOff = await viewer.get(await viewer.link({}));
  await viewer.post("/logout", {});
  await expect(cutOff.text(), "a download that is cut off fails").rejects.toThrow("terminated");
});

test("a search finds the rows that are waiting in memory while the disk is full", async () => {
  const home = await startHome(ADAPTER_AWAY);
  await home.command("owner", "lock(front_door)", { id: "shut", wait: false });
  const acceptWrites = refuseStoreWrites(home);
  await home.call("house", "claim", { requester_id: "owner", task_id: "shut" });
  for (const after of [undefined, 0]) {
    const { timelines } = await home.call("screen", "audit.search", { after, actor: "house", device: "front_door" });
    expect(timelines.map(({ rows }) => rows.map(({ row }) => row.kind))).toEqual([["decision", "claim"]]);
  }
  acceptWrites();
});
