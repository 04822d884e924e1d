# docker compose up                         an example home, on this machine's loopback
# docker compose --profile monitoring up    with Prometheus and Grafana
# docker compose --profile tailscale up     on your tailnet too; give TS_AUTHKEY the first time
# See docs/how-to/deploy.md.
name: skillguard

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local }

services:
  # The gateway runs nats-server itself, because it writes each principal's account. The image holds both.
  skillguard:
    <<: *confined
    build: .
    # The gateway answers to its hostname, which is also its name on the tailnet.
    hostname: skillguard
    init: true
    ports: ["127.0.0.1:8470:8470", "127.0.0.1:4470:4470"]
    environment:
      TZ: ${TZ:-UTC}
    volumes: ["home:/var/lib/skillguard"]
    # Relays are switched off before it exits.
    stop_grace_period: 30s

  # Hands Prometheus its token and Grafana a password, so that neither has to see the home.
  keys:
    <<: *confined
    profiles: [monitoring]
    build: .
    restart: "no"
    network_mode: none
    healthcheck: { disable: true }
    depends_on:
      skillguard: { condition: service_healthy }
    volumes: ["home:/var/lib/skillguard:ro", "prometheus-key:/keys/prometheus", "grafana-key:/keys/grafana"]
    entrypoint:
      - sh
      - -ec
      - |
        node -p 'require("./creds/prometheus.json").token' > /keys/prometheus/token
        [ -s /keys/grafana/password ] || node -p 'crypto.randomUUID()' > /keys/grafana/password

  # It has no login, so it has no published port. Grafana shows its alerts.
  prometheus:
    <<: *confined
    profiles: [monitoring]
    image: prom/prometheus:v3.11.3
    command:
      - --config.file=/etc/prometheus/prometheus.compose.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
      - --storage.tsdb.retention.size=1GB
    depends_on:
      keys: { condition: service_completed_successfully }
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus-key:/keys/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    <<: *confined
    profiles: [monitoring]
    image: grafana/grafana:12.4.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /keys/grafana/password
    depends_on: [prometheus]
    volumes: ["./deploy/grafana:/etc/grafana:ro", "grafana-key:/keys/grafana:ro", "grafana:/var/lib/grafana"]

  # It forwards the gateway's two ports and nothing else. With a network namespace of its own, it outlasts the
  # gateway's restarts, and no peer arrives from loopback, where metrics need no token.
  tailscale:
    <<: *confined
    profiles: [tailscale]
    image: tailscale/tailscale:stable
    depends_on: [skillguard]
    tmpfs: [/tmp, /run]
    environment:
      TS_AUTHKEY: ${TS_AUTHKEY:-}
      TS_AUTH_ONCE: "true"
      TS_HOSTNAME: skillguard
      TS_EXTRA_ARGS: --advertise-tags=tag:skillguard
      TS_USERSPACE: "true"
      TS_SERVE_CONFIG: /config/serve.json
      TS_STATE_DIR: /var/lib/tailscale
      TS_NO_LOGS_NO_SUPPORT: "true"
    volumes: ["./deploy/tailscale:/config:ro", "tailscale:/var/lib/tailscale"]

volumes:
  home:
  prometheus:
  prometheus-key:
  grafana:
  grafana-key:
  tailscale:
