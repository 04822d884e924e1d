# yaml-language-server: $schema=../../../../schemas/policy.schema.json
# There is no policy for on(water), so the only way to water is a pulse, which the budget counts.
policies:
  - action: pulse(water)
    lease: required
    owner_override: true
    guards:
      - { id: dry, field: state.leak, op: eq, value: false, say: The leak sensor is wet. }
    budget:
      - { sum: seconds, max: 1800, per_sec: 86400 }

  - { action: off(water), lease: required, owner_override: true }
