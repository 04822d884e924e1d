groups:
  - name: skillguard
    rules:
      # Without absent(), a job that was renamed or removed would silence this rule for good.
      - alert: SkillguardGatewayDown
        expr: up{job="skillguard"} == 0 or absent(up{job="skillguard"})
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The gateway cannot be scraped, so commands and relocks may not be running
          description: Run skillguard status, and check the token that Prometheus sends

      - alert: SkillguardAdapterDown
        expr: skillguard_adapter_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The adapter {{ $labels.adapter }} is not heard, so its devices cannot be commanded
          description: Check its process and its link to the gateway

      - alert: SkillguardDeviceJammed
        expr: skillguard_device_state{state="jammed"} == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }} is jammed"
          description: Look at the door, which may not be locked

      - alert: SkillguardDeviceOffline
        expr: skillguard_device_state{state="offline"} == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }} is offline, so it cannot be commanded, relocked or switched off"
          description: Check its power or battery, and its bridge

      - alert: SkillguardOutcomeUnknown
        expr: increase(skillguard_outcomes_total{outcome="unknown"}[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.action }} may or may not have happened"
          description: Look at the device, since the command is never retried

      - alert: SkillguardSensorDown
        expr: skillguard_sensor_up == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The sensor {{ $labels.sensor }} is not heard, so its readings pass no guard
          description: Check its battery and its bridge

      # Not skillguard_blocks_total, which counts one message once for each predicate that it failed.
      - alert: SkillguardBlockBurst
        expr: sum without (type, decision) (increase(skillguard_decisions_total{decision="block"}[5m])) >= 10
        labels: { severity: warning }
        annotations:
          summary: Ten or more messages were blocked in five minutes
          description: See who sent them with skillguard audit list, and stop them with skillguard freeze
