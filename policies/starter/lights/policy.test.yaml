now: 1000
sender: assistant
state:
  current_commit: c1
  lease: { issuer: owner, grantee: assistant, scope: [on(lights), off(lights)], base_commit: c1 }

cases:
  - { name: on with a lease, action: on(lights), expect: allow }
  - { name: on without a lease, action: on(lights), without: [lease], expect: block, failed: [lease] }
  - { name: off with a lease, action: off(lights), expect: allow }
  - { name: off without a lease, action: off(lights), without: [lease], expect: block, failed: [lease] }
  - { name: an owner needs no lease, action: on(lights), sender: owner, without: [lease], expect: allow }
