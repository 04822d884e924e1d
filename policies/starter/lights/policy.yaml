# yaml-language-server: $schema=../../../schemas/policy.schema.json
policies:
  - { action: on(lights), lease: required, owner_override: true }
  - { action: off(lights), lease: required, owner_override: true }
