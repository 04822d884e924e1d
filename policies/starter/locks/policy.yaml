# yaml-language-server: $schema=../../../schemas/policy.schema.json
# No sensor is trusted yet to say that a resident is at the door, so an owner approves each opening.
policies:
  - { action: unlock(locks), lease: required, approval: required, owner_override: true }
  - { action: unlatch(locks), lease: required, approval: required, owner_override: true }
  - { action: lock(locks), lease: required, owner_override: true }
