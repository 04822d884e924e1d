# yaml-language-server: $schema=../../../../schemas/policy.schema.json
action: set(heating)
lease: required
owner_override: true
guards:
  - { id: not-cold, field: envelope.payload.args.temperature, op: gte, value: 16, say: The lowest setting is 16 °C. }
  - { id: not-hot, field: envelope.payload.args.temperature, op: lte, value: 23, say: The highest setting is 23 °C. }
max_change: { arg: temperature, by: 3, per_sec: 3600 }
