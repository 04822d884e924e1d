# yaml-language-server: $schema=../../../schemas/policy.schema.json
# A relay that works a door needs stricter rules than these.
policies:
  - { action: on(switches), lease: required, owner_override: true }
  - { action: off(switches), lease: required, owner_override: true }
  - { action: pulse(switches), lease: required, owner_override: true }
