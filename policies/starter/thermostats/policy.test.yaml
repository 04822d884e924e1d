now: 1000
sender: assistant
args: { temperature: 20 }
state:
  current_commit: c1
  lease: { issuer: owner, grantee: assistant, scope: [set(thermostats)], base_commit: c1 }

cases:
  - { name: set with a lease, action: set(thermostats), expect: allow }
  - { name: set without a lease, action: set(thermostats), without: [lease], expect: block, failed: [lease] }
  - { name: an owner needs no lease, action: set(thermostats), sender: owner, without: [lease], expect: allow }
