now: 1000
sender: assistant
state:
  current_commit: c1
  lease: { issuer: owner, grantee: assistant, scope: [open(gates), close(gates), stop(gates)], base_commit: c1 }

cases:
  - { name: open waits for an owner even with a lease, action: open(gates), expect: hold }
  - { name: open without a lease, action: open(gates), without: [lease], expect: block, failed: [lease] }
  - { name: close waits for an owner even with a lease, action: close(gates), expect: hold }
  - { name: close without a lease, action: close(gates), without: [lease], expect: block, failed: [lease] }
  - { name: stop with a lease, action: stop(gates), expect: allow }
  - { name: stop without a lease, action: stop(gates), without: [lease], expect: block, failed: [lease] }
  - {
      name: an owner needs no lease and no approval,
      action: open(gates),
      sender: owner,
      without: [lease],
      expect: allow,
    }
