# For a Prometheus on the gateway's own machine, where metrics need no token unless an agent has `sees`.
# See docs/how-to/monitor.md.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # The rules and the dashboard look for this job by name.
  - job_name: skillguard
    static_configs:
      - targets: ["127.0.0.1:8470"]
