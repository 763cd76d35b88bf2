# Merge these jobs into your own Prometheus. The alerts and the dashboard depend on the job names.
# Set metrics.host on the agents and reconcilers first, because by default they listen only on loopback.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: tailrace-agent
    static_configs:
      - targets: ["cassandra-1:9471", "cassandra-2:9471", "cassandra-3:9471"]
  - job_name: tailrace-reconciler
    static_configs:
      - targets: ["reconciler-1:9472"]
  # Prometheus's JMX exporter, with connect-jmx.yml.
  - job_name: tailrace-connect
    static_configs:
      - targets: ["connect-1:9473"]
