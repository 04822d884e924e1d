// The configs that `skillguard init` writes.

/** How each config begins. `advice` is a comment for its owner. */
const head = (advice: string) => `# yaml-language-server: $schema=schemas/skillguard.schema.json
${advice}
version: 1
http: { listen: "127.0.0.1:8470" }
mesh: { listen: "127.0.0.1:4470" }

# Each principal gets a credential in creds/.
principals:
  owner: { role: owner }`;

/** The config of `skillguard init --empty`. */
export const EMPTY_CONFIG = `${head(`# To add your devices, run: skillguard discover --mqtt mqtt://127.0.0.1:1883 --write
# After a change of your own, run: skillguard reload`)}
  # assistant: { role: agent }
`;

/** The config of a plain `skillguard init`. */
export const EXAMPLE_CONFIG = `${head("# An example home. After a change, run: skillguard reload")}
  porter: { role: agent, may_message: [butler] }
  butler: { role: agent, may_message: [porter] }
  courier: { role: agent, may_message: [porter] }
  doorbell: { role: sensor }
  camera: { role: sensor }
  phone: { role: sensor }
  coder: { role: host } # for Claude Code or OpenClaw: see skillguard connect

# The evidence that policies can read, and who may report it.
facts:
  presence: { type: boolean, sources: [phone] }
  deny_mode: { type: string, values: [none, vacation, lockdown], initial: none, sources: [owner] }
  # These three are for the parcel Skill.
  parcel_expected: { type: boolean, initial: false, sources: [owner] }
  at_door: { type: boolean, sources: [doorbell, camera] }
  door_closed: { type: boolean, initial: true, sources: [doorbell] }

adapters:
  house:
    devices:
      front_door: { kind: lock, driver: simulated, relock_after: 30s }
      lamp: { kind: relay, driver: simulated }
      garage:
        kind: generic
        driver: simulated
        verbs:
          open: { service: cover.open_cover, until: { state: open } }
          close: { service: cover.close_cover, until: { state: closed } }
      siren:
        kind: generic
        driver: simulated
        verbs:
          sound: { service: siren.turn_on, until: { state: "on" } }
          silence: { service: siren.turn_off, until: { state: "off" } }
      heating:
        kind: generic
        driver: simulated
        verbs:
          set:
            service: climate.set_temperature
            args: { temperature: { type: number, min: 5, max: 30 } }
            until: { temperature: $temperature }
`;
