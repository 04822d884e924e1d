// Two homes that look the same to the agent `guest`, and differ in everything that it does not see.
import { configWith, simulated } from "../support/config.ts";
import { startHome } from "../support/home.ts";

export const ENTER = "unlock(annexe_door)";
export const SAY = "The annexe is being cleaned.";

/** Matches any name or value that is hidden from the guest in either home. */
export const HIDDEN = /hush\w*|veil\w*|4711|porter|butler|phone|screen|house\b|presence|deny_mode|front_door|lamp/g;

/** The config of a home whose hidden names all begin with `secret`. */
export function configOf(secret) {
  const number = { type: "number", initial: 0, sources: [`${secret}_alex`] };
  return {
    limits: { requests_per_sec: 1000 },
    principals: {
      guest: { role: "agent", sees: ["annexe", "weather"], may_message: ["concierge"] },
      concierge: { role: "agent", may_message: ["guest"] },
      [`${secret}_alex`]: { role: "owner" },
      [`${secret}_maid`]: { role: "agent", may_message: ["concierge"] },
      [`${secret}_tag`]: { role: "sensor" },
    },
    groups: { annexe: ["annexe_door", "annexe_light"], [`${secret}_group`]: [`${secret}_safe`, "annexe_door"] },
    facts: {
      weather: { type: "string", label: "Weather", sources: [`${secret}_tag`] },
      checked_in: { type: "boolean", sources: ["guest", `${secret}_tag`] },
      cleaning: { type: "boolean", initial: false, sources: [`${secret}_alex`] },
      [`${secret}_away`]: number,
      [`${secret}_night`]: number,
    },
    adapters: {
      house: {
        remote: true,
        devices: {
          annexe_door: simulated("lock", { room: "Annexe" }),
          annexe_light: simulated("relay"),
          gate: simulated("lock", { label: `${secret} gate` }),
          [`${secret}_safe`]: simulated("lock"),
        },
      },
    },
  };
}

/** The Skills of that home. The second home has more conditions than the first. */
function skillsOf(secret) {
  const field = `state.${secret}_away`;
  const isHome = { field, op: "eq", value: 0 };
  // One condition has the default id, one a telling id, and two have the ids of the gateway's own checks.
  const more = secret === "hush" ? [] : ["veil_is_home", "budget", "args"].map((id) => ({ id, ...isHome }));
  const mayEnter = { field: "envelope.sender_id", op: "in", values: ["guest", `${secret}_maid`] };
  const cleaning = { field: "state.cleaning", op: "eq", value: true, say: SAY };
  const atNight = { when: [{ field: `state.${secret}_night`, op: "gt", value: 0 }] };
  return {
    stay: {
      states: [`${secret}_idle`],
      initial: `${secret}_idle`,
      policies: [
        { action: ENTER, lease: "required", guards: [isHome, mayEnter, ...more], deny: [cleaning], approval: atNight },
        { action: "lock(annexe_door)", guards: [{ ...mayEnter, values: [`${secret}_maid`] }] },
        { action: "on(annexe_light)", guards: [mayEnter], budget: [{ count: 1, per_sec: 3600 }] },
        { action: "unlock(gate)", guards: [isHome], cooldown_sec: 600 },
        { action: "lock(gate)", guards: [isHome] },
        { action: `lock(${secret}_safe)`, guards: [isHome] },
      ],
    },
    [`${secret}_skill`]: {
      policies: [
        { action: `unlock(${secret}_safe)`, lease: "required", deny: [{ ...isHome, say: `${secret} words` }] },
      ],
      contracts: [{ from: "guest", to: ["concierge", `${secret}_maid`], types: ["delegation", "cancel"] }],
    },
  };
}

export async function startSecretHome(secret, changes = {}) {
  const home = await startHome(configWith(changes, configOf(secret)), { skills: [] });
  const owner = (operation, input) => home.call(`${secret}_alex`, operation, input);
  for (const [name, policy] of Object.entries(skillsOf(secret)))
    await owner("skill.add", { name, policy: JSON.stringify(policy), confirm: true });
  const set = (fact, value) => owner("observe", { fact: `${secret}_${fact}`, value });
  return { ...home, secret, owner, set };
}
