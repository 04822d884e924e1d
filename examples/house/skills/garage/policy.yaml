# yaml-language-server: $schema=../../../../schemas/policy.schema.json
policies:
  - action: open(garage)
    lease: required
    owner_override: true
    guards:
      - { id: near, field: state.resident_near, op: eq, value: true, say: No resident is near. }
      - { id: fresh, field: state.resident_near_observed_at, op: fresher_than, duration_sec: 300 }

  - { action: close(garage), lease: required, owner_override: true, skill_override: true }

transitions:
  - on: { at: "23:00" }
    if: [{ field: state.garage_shut, op: eq, value: false }]
    run: close(garage)
