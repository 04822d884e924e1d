import { simulated, UNLOCK } from "./config.ts";
import { startHome } from "./home.ts";

/** Every text that an agent chooses in the busy home has this word in it. */
export const AGENTS_WORD = "mum";

const NEAR = { id: "near", field: "state.presence", op: "eq", value: true, say: "No resident is near." };

/** A home in Auckland, in which a busy night has just ended. It is Friday 5 March 2027, 07:00, there. */
export async function busyHome(changes = {}) {
  const devices = {
    front_door: simulated("lock", { label: "Front door", room: "Hall" }),
    back_door: simulated("lock", { label: "Back door" }),
    heating: simulated("climate", { label: "Heating", unit: "°C" }),
  };
  const home = await startHome(
    {
      timezone: "Pacific/Auckland",
      principals: { cleaner: { role: "agent" }, phone: { silent_after: "4m" } },
      facts: { presence: { label: "A resident is near" } },
      adapters: { house: { devices } },
      ...changes,
    },
    { skills: [] },
  );
  const stepTo = (time) => home.clock.step(Date.parse(time) / 1000 - home.clock.now());
  stepTo("2027-03-05T03:23+13:00");
  await home.install({
    policies: [
      { action: UNLOCK, lease: "required", guards: [NEAR] },
      { action: "unlock(back_door)", lease: "required", approval: "required" },
      { action: "set(heating)", lease: "required" },
    ],
  });
  await home.grant({ duration_sec: 30 * 86_400 });
  await home.grant({ grantee: "butler", scope: ["set(heating)"], duration_sec: 30 * 86_400 });
  await home.grant({ grantee: "cleaner", scope: ["unlock(back_door)"], until: "2027-03-05T12:00" });

  const text = `${AGENTS_WORD} says yes`;
  await home.observe("phone", "presence", false);
  for (let count = 0; count < 12; count++) await home.command("porter", UNLOCK, { note: text, id: `mum-${count}` });
  await home.command("porter", "ring(mum)");
  await home.command("porter", UNLOCK, { dryRun: true });
  for (const temperature of [19, 21]) await home.command("butler", "set(heating)", { args: { temperature } });

  const ask = () => home.command("cleaner", "unlock(back_door)", { note: text, wait: false });
  await home.call("owner", "approval.reject", { id: (await ask()).approval_id });
  const approved = await ask();
  await home.call("owner", "approval.approve", { id: approved.approval_id });
  await home.ended(approved.id);
  const unanswered = await ask();
  await home.pass(301);
  await home.ended(unanswered.id);

  stepTo("2027-03-05T07:00+13:00");
  await home.call("owner", "suspend", { id: "porter" });
  return home;
}
