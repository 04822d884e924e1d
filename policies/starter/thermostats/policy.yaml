# yaml-language-server: $schema=../../../schemas/policy.schema.json
# This policy names no temperature, so it fits °C and °F. To narrow the range, set a thermostat's min and max in the config.
action: set(thermostats)
lease: required
owner_override: true
budget:
  - { count: 12, per_sec: 3600 }
