# yaml-language-server: $schema=../../../../schemas/policy.schema.json
# The house-wide rule both-residents holds every disarm for two approvals.
policies:
  - { action: arm(alarm), lease: required, owner_override: true }
  - { action: disarm(alarm), lease: required, owner_override: true }
