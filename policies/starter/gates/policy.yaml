# yaml-language-server: $schema=../../../schemas/policy.schema.json
# Opening lets someone in, and closing can trap someone. No sensor is trusted yet, so an owner approves both.
policies:
  - { action: open(gates), lease: required, approval: required, owner_override: true }
  - { action: close(gates), lease: required, approval: required, owner_override: true }
  - { action: stop(gates), lease: required, owner_override: true }
