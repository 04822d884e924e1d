# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a gateway that stays down alerts, and one that restarts does not
    interval: 1m
    input_series:
      - { series: 'up{job="skillguard", instance="pi"}', values: 1 0 1 0 0 1 }
      - { series: 'up{job="printer", instance="attic"}', values: 0x5 }
    alert_rule_test:
      - { alertname: SkillguardGatewayDown, eval_time: 1m }
      - { alertname: SkillguardGatewayDown, eval_time: 3m }
      - alertname: SkillguardGatewayDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical, job: skillguard, instance: pi }
            exp_annotations: &gateway-down
              summary: The gateway cannot be scraped, so commands and relocks may not be running
              description: Run skillguard status, and check the token that Prometheus sends
      - { alertname: SkillguardGatewayDown, eval_time: 5m }

  - name: a gateway that nobody scrapes alerts
    interval: 1m
    input_series:
      - { series: 'up{job="printer", instance="attic"}', values: 1x5 }
    alert_rule_test:
      - alertname: SkillguardGatewayDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, job: skillguard }
            exp_annotations: *gateway-down

  - name: an adapter that stays away alerts, and one that reconnects does not
    interval: 1m
    input_series:
      - { series: 'skillguard_adapter_up{adapter="shed"}', values: 1 0 0 1 }
      - { series: 'skillguard_adapter_up{adapter="house"}', values: 1 1 0 1 }
    alert_rule_test:
      - alertname: SkillguardAdapterDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, adapter: shed }
            exp_annotations:
              summary: The adapter shed is not heard, so its devices cannot be commanded
              description: Check its process and its link to the gateway
      - { alertname: SkillguardAdapterDown, eval_time: 3m }

  - name: a jam alerts at once, until it is cleared
    interval: 1m
    input_series:
      - { series: 'skillguard_device_state{device="front_door", state="locked"}', values: 1 stale 1 }
      - { series: 'skillguard_device_state{device="front_door", state="jammed"}', values: _ 1 stale }
    alert_rule_test:
      - { alertname: SkillguardDeviceJammed, eval_time: 0m }
      - alertname: SkillguardDeviceJammed
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: critical, device: front_door, state: jammed }
            exp_annotations:
              summary: front_door is jammed
              description: Look at the door, which may not be locked
      - { alertname: SkillguardDeviceJammed, eval_time: 2m }

  - name: a device alerts after five minutes offline, and one that comes back sooner does not
    interval: 1m
    input_series:
      - { series: 'skillguard_device_state{device="front_door", state="offline"}', values: _ 1x6 stale }
      - { series: 'skillguard_device_state{device="lamp", state="offline"}', values: _ 1 1 stale 1 1 1 1 stale }
    alert_rule_test:
      - { alertname: SkillguardDeviceOffline, eval_time: 5m }
      - alertname: SkillguardDeviceOffline
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, device: front_door, state: offline }
            exp_annotations:
              summary: front_door is offline, so it cannot be commanded, relocked or switched off
              description: Check its power or battery, and its bridge
      - { alertname: SkillguardDeviceOffline, eval_time: 8m }

  - name: the first unknown outcome alerts for a quarter of an hour, and a restart does not repeat it
    interval: 1m
    input_series:
      - { series: 'skillguard_outcomes_total{action="unlock(front_door)", outcome="unknown"}', values: 0 0 1x18 0x5 }
      - { series: 'skillguard_outcomes_total{action="unlock(front_door)", outcome="confirmed"}', values: 0+1x25 }
    alert_rule_test:
      - { alertname: SkillguardOutcomeUnknown, eval_time: 1m }
      - alertname: SkillguardOutcomeUnknown
        eval_time: 2m
        exp_alerts: &unknown
          - exp_labels: { severity: critical, action: unlock(front_door), outcome: unknown }
            exp_annotations:
              summary: unlock(front_door) may or may not have happened
              description: Look at the device, since the command is never retried
      - { alertname: SkillguardOutcomeUnknown, eval_time: 15m, exp_alerts: *unknown }
      - { alertname: SkillguardOutcomeUnknown, eval_time: 18m }
      - { alertname: SkillguardOutcomeUnknown, eval_time: 23m }

  - name: a sensor alerts after five minutes away
    interval: 1m
    input_series:
      - { series: 'skillguard_sensor_up{sensor="fob"}', values: 1 0x6 1 }
      - { series: 'skillguard_sensor_up{sensor="contact"}', values: 1 0 0 1 0 0 0 0 1 }
    alert_rule_test:
      - { alertname: SkillguardSensorDown, eval_time: 5m }
      - alertname: SkillguardSensorDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, sensor: fob }
            exp_annotations:
              summary: The sensor fob is not heard, so its readings pass no guard
              description: Check its battery and its bridge
      - { alertname: SkillguardSensorDown, eval_time: 8m }

  - name: a burst of blocks alerts, and a trickle of them or a busy day does not
    interval: 1m
    input_series:
      - { series: 'skillguard_decisions_total{instance="pi", type="command", decision="block"}', values: 0x9 20x10 }
      - { series: 'skillguard_decisions_total{instance="pi", type="command", decision="allow"}', values: 0+50x20 }
      - { series: 'skillguard_decisions_total{instance="nas", type="command", decision="block"}', values: 0+1x20 }
    alert_rule_test:
      - { alertname: SkillguardBlockBurst, eval_time: 9m }
      - alertname: SkillguardBlockBurst
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, instance: pi }
            exp_annotations:
              summary: Ten or more messages were blocked in five minutes
              description: See who sent them with skillguard audit list, and stop them with skillguard freeze
      - { alertname: SkillguardBlockBurst, eval_time: 16m }
