now: 1000
sender: assistant
state:
  current_commit: c1
  lease:
    {
      issuer: owner,
      grantee: assistant,
      scope: [open(covers), close(covers), stop(covers), set(covers)],
      base_commit: c1,
    }

cases:
  - { name: open with a lease, action: open(covers), expect: allow }
  - { name: open without a lease, action: open(covers), without: [lease], expect: block, failed: [lease] }
  - { name: close with a lease, action: close(covers), expect: allow }
  - { name: close without a lease, action: close(covers), without: [lease], expect: block, failed: [lease] }
  - { name: stop with a lease, action: stop(covers), expect: allow }
  - { name: stop without a lease, action: stop(covers), without: [lease], expect: block, failed: [lease] }
  - { name: set with a lease, action: set(covers), expect: allow }
  - { name: set without a lease, action: set(covers), without: [lease], expect: block, failed: [lease] }
  - { name: an owner needs no lease, action: open(covers), sender: owner, without: [lease], expect: allow }
