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
  - name: the thirteenth change in an hour
    earlier:
      - { ago_sec: 60 }
      - { ago_sec: 120 }
      - { ago_sec: 180 }
      - { ago_sec: 240 }
      - { ago_sec: 300 }
      - { ago_sec: 360 }
      - { ago_sec: 420 }
      - { ago_sec: 480 }
      - { ago_sec: 540 }
      - { ago_sec: 600 }
      - { ago_sec: 660 }
      - { ago_sec: 720 }
    expect: block
    failed: [budget]
