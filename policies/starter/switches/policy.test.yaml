now: 1000
sender: assistant
state:
  current_commit: c1
  lease: { issuer: owner, grantee: assistant, scope: [on(switches), off(switches), pulse(switches)], base_commit: c1 }

cases:
  - { name: on with a lease, action: on(switches), expect: allow }
  - { name: on without a lease, action: on(switches), without: [lease], expect: block, failed: [lease] }
  - { name: off with a lease, action: off(switches), expect: allow }
  - { name: off without a lease, action: off(switches), without: [lease], expect: block, failed: [lease] }
  - { name: pulse with a lease, action: pulse(switches), expect: allow }
  - { name: pulse without a lease, action: pulse(switches), without: [lease], expect: block, failed: [lease] }
  - { name: an owner needs no lease, action: on(switches), sender: owner, without: [lease], expect: allow }
