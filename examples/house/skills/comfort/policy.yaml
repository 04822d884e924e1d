# yaml-language-server: $schema=../../../../schemas/policy.schema.json
policies:
  - { action: on(lights), lease: required, owner_override: true }
  - { action: off(lights), lease: required, owner_override: true }
  - { action: open(blinds), lease: required, owner_override: true }
  - { action: close(blinds), lease: required, owner_override: true }
  - { action: stop(blinds), lease: required, owner_override: true }
  - { action: set(blinds), lease: required, owner_override: true }
