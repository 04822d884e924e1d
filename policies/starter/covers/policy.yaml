# yaml-language-server: $schema=../../../schemas/policy.schema.json
# For blinds and curtains. A cover that lets people in belongs under the Skill gates.
policies:
  - { action: open(covers), lease: required, owner_override: true }
  - { action: close(covers), lease: required, owner_override: true }
  - { action: stop(covers), lease: required, owner_override: true }
  - { action: set(covers), lease: required, owner_override: true }
