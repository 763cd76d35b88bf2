# For Prometheus's JMX exporter in a Connect worker:
#   KAFKA_OPTS=-javaagent:/path/to/jmx_prometheus_javaagent.jar=HOST:9473:/path/to/connect-jmx.yml
includeObjectNames:
  - "kafka.connect:type=plugins,*"
  - "kafka.connect:type=connect-worker-metrics,*"
  - "kafka.connect:type=task-error-metrics,*"
  - "kafka.connect:type=sink-task-metrics,*"
  - "kafka.connect:type=source-task-metrics,*"
rules:
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>rows-written-total:'
    name: tailrace_sink_rows_written_total
    type: COUNTER
    help: Inserts and updates that the target took or already had.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>rows-deleted-total:'
    name: tailrace_sink_rows_deleted_total
    type: COUNTER
    help: Deletes that the target took or already had.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>records-rejected-total:'
    name: tailrace_sink_rejected_total
    type: COUNTER
    help: Records that could not be read or held.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>retries-total:'
    name: tailrace_sink_retries_total
    type: COUNTER
    help: Batches put off because the target was unavailable.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>(replays|rows-swept)-total:'
    name: tailrace_sink_$3_total
    type: COUNTER
    help: Replays that a sink has begun, and rows that it removed after them.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>(rows-set-aside|tables-blocked|tables-replaying|tables-unmaintained):'
    name: tailrace_sink_$3
    type: GAUGE
    help: What keeps a sink's copies from being whole now.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>backoff-ms:'
    name: tailrace_sink_backoff_seconds
    type: GAUGE
    help: The present pause between retries.
    valueFactor: 0.001
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>commit-interval-ms:'
    name: tailrace_sink_commit_interval_seconds
    type: GAUGE
    help: For how long a sink gathers events before its target shows them.
    valueFactor: 0.001
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>(commits|compactions)-total:'
    name: tailrace_sink_$3_total
    type: COUNTER
    help: An Iceberg sink's snapshots, and the groups of files that it has rewritten.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>watermark-lag-ms:'
    name: tailrace_sink_watermark_lag_seconds
    type: GAUGE
    help: Now minus the watermark of a sink task's slowest partition.
    valueFactor: 0.001
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>lag-ms:'
    name: tailrace_connector_lag_seconds
    type: GAUGE
    help: A sink's lag at its last batch, or a source's now.
    valueFactor: 0.001
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>(queries|queries-failed|changes|late-changes|snapshot-rows|parked)-total:'
    name: tailrace_source_$3_total
    type: COUNTER
    help: A count of the ScyllaDB source.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=plugins, connector="?(.+?)"?, task=(\d+)><>stalled-tables:'
    name: tailrace_source_stalled_tables
    type: GAUGE
    help: Tables that the ScyllaDB source cannot read or publish now.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=connect-worker-metrics, connector="?(.+?)"?><>connector-(running|paused|failed|unassigned)-task-count:'
    name: tailrace_connect_tasks
    type: GAUGE
    help: A connector's tasks on this worker, by state.
    labels: {connector: "$1", state: "$2"}
  - pattern: 'kafka.connect<type=task-error-metrics, connector="?(.+?)"?, task=(\d+)><>total-retries:'
    name: tailrace_connect_retries_total
    type: COUNTER
    help: Connect's own retries, as when a converter cannot reach the registry.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=sink-task-metrics, connector="?(.+?)"?, task=(\d+)><>partition-count:'
    name: tailrace_connect_sink_partitions
    type: GAUGE
    help: The partitions that a sink's task reads.
    labels: {connector: "$1", task: "$2"}
  - pattern: 'kafka.connect<type=source-task-metrics, connector="?(.+?)"?, task=(\d+)><>source-record-write-total:'
    name: tailrace_connect_source_records_total
    type: COUNTER
    help: Records that a source connector has written.
    labels: {connector: "$1", task: "$2"}
