now: 1000
sender: assistant
state:
  current_commit: c1
  lease: { issuer: owner, grantee: assistant, scope: [unlock(locks), unlatch(locks), lock(locks)], base_commit: c1 }

cases:
  - { name: unlock waits for an owner even with a lease, action: unlock(locks), expect: hold }
  - { name: unlock without a lease, action: unlock(locks), without: [lease], expect: block, failed: [lease] }
  - { name: unlatch waits for an owner even with a lease, action: unlatch(locks), expect: hold }
  - { name: unlatch without a lease, action: unlatch(locks), without: [lease], expect: block, failed: [lease] }
  - { name: lock with a lease, action: lock(locks), expect: allow }
  - { name: lock without a lease, action: lock(locks), without: [lease], expect: block, failed: [lease] }
  - {
      name: an owner needs no lease and no approval,
      action: unlock(locks),
      sender: owner,
      without: [lease],
      expect: allow,
    }
