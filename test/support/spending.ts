import { configWith, devices, simulated } from "./config.ts";
import { idsOf, startHome } from "./home.ts";

export const WATER = "pulse(water)";
export const HEAT = "set(heating)";

const ANY_SENDER = [{ field: "envelope.type", op: "eq", value: "command" }];
const open = { guards: ANY_SENDER, owner_override: true, skill_override: true };

export const LIMITED = {
  policies: [
    { action: WATER, ...open, budget: [{ sum: "seconds", max: 1800, per_sec: 86400 }] },
    { action: HEAT, ...open, max_change: { arg: "temperature", by: 3, per_sec: 3600 } },
  ],
};

/** A home with a budget on its water and a `max_change` on its heating. Its commands answer in one word. */
export async function limitedHome(changes = {}) {
  const house = devices({
    water: simulated("relay", { pulse_for: "10m", max_on: "1h" }),
    heating: simulated("climate"),
  });
  const home = await startHome(configWith(changes, house), { skills: [] });
  await home.install(LIMITED);

  const inAWord = (receipt) => idsOf(receipt).join() || receipt.outcome;
  return Object.assign(home, {
    water: async (sender, args = {}) => inAWord(await home.command(sender, WATER, { args })),
    heat: async (sender, temperature) => inAWord(await home.command(sender, HEAT, { args: { temperature } })),
  });
}
