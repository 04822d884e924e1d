# yaml-language-server: $schema=../../../../schemas/policy.schema.json
policies:
  - action: unlock(front_door)
    lease: required
    owner_override: true
    guards:
      - id: cleaning-hours
        say: The cleaner may come in on Tuesdays from 9 to 12.
        any_of:
          - { field: envelope.origin_id, op: neq, value: cleaner }
          - { field: state.clock, op: within_hours, hours: ["tue 09:00-12:00"] }
      - { id: alarm-off, field: state.devices.alarm, op: eq, value: "OFF", say: Ask a resident to let you in. }

  # The guest's lease runs from check-in to check-out.
  - { action: unlock(annexe_door), lease: required, owner_override: true }

  - { action: lock(doors), lease: required, owner_override: true }
