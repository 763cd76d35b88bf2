# docs/guides/runbook.md has an entry for each alert. After a change, run: promtool test rules alerts_test.yml
groups:
  - name: tailrace-agent
    rules:
      # The agent keeps cdc_raw at half its limit for as long as its spool has room.
      - alert: TailraceCdcRawFilling
        expr: tailrace_agent_cdc_raw_bytes / tailrace_agent_cdc_raw_limit_bytes > 0.6
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "cdc_raw on {{ $labels.instance }} is {{ $value | humanizePercentage }} full, and the agent cannot move more segments to its spool."
          runbook: docs/guides/runbook.md#tailracecdcrawfilling

      - alert: TailraceCdcRawNearlyFull
        expr: tailrace_agent_cdc_raw_bytes / tailrace_agent_cdc_raw_limit_bytes > 0.8
        labels: {severity: critical}
        annotations:
          summary: "cdc_raw on {{ $labels.instance }} is {{ $value | humanizePercentage }} full. At 100%, Cassandra rejects writes."
          runbook: docs/guides/runbook.md#tailracecdcrawnearlyfull

      - alert: TailraceSpoolFilling
        expr: |
          tailrace_agent_spool_bytes > 0
          and (
            tailrace_agent_spool_bytes > tailrace_agent_spool_limit_bytes / 2
            or predict_linear(tailrace_agent_spool_bytes[15m], 4 * 3600) > tailrace_agent_spool_limit_bytes
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The spool on {{ $labels.instance }} is over half full, or will be full within four hours."
          runbook: docs/guides/runbook.md#tailracespoolfilling

      # Without an agent there are no cdc_raw metrics, so the alerts above cannot fire.
      - alert: TailraceAgentDown
        expr: up{job="tailrace-agent"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The agent on {{ $labels.instance }} is down, so nothing drains or monitors its cdc_raw."
          runbook: docs/guides/runbook.md#tailraceagentdown

      - alert: TailraceAgentNotFlowing
        expr: tailrace_agent_healthy == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Changes are not flowing from {{ $labels.instance }}. Its /health says why."
          runbook: docs/guides/runbook.md#tailraceagentnotflowing

      - alert: TailraceTableNotCaptured
        expr: max by (keyspace, table) (tailrace_agent_capture_impossible) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.keyspace }}.{{ $labels.table }} cannot be captured. tailrace status says why."
          runbook: docs/guides/runbook.md#tailracetablenotcaptured

      - alert: TailraceSnapshotFailed
        expr: tailrace_agent_snapshot_failed == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The snapshot of {{ $labels.keyspace }}.{{ $labels.table }} on {{ $labels.instance }} keeps failing."
          runbook: docs/guides/runbook.md#tailracesnapshotfailed

      # increase() overlooks a series that is above 0 when it is first scraped.
      - alert: TailraceChangesParked
        expr: |
          increase(tailrace_agent_parked_total[1h]) > 0
          or (tailrace_agent_parked_total > 0 unless tailrace_agent_parked_total offset 1h)
          or increase(tailrace_reconciler_parked_total[1h]) > 0
          or (tailrace_reconciler_parked_total > 0 unless tailrace_reconciler_parked_total offset 1h)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has parked changes of {{ $labels.keyspace }}.{{ $labels.table }}, which are missing from the sinks."
          runbook: docs/guides/runbook.md#tailracechangesparked

  - name: tailrace-reconciler
    rules:
      - alert: TailraceReconcilerDown
        expr: up{job="tailrace-reconciler"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The reconciler on {{ $labels.instance }} is down."
          runbook: docs/guides/runbook.md#tailracereconcilerdown

      - alert: TailraceReconcilerBehind
        expr: tailrace_reconciler_healthy == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The reconciler on {{ $labels.instance }} is behind or stuck. Its /health says why."
          runbook: docs/guides/runbook.md#tailracereconcilerbehind

      # This also finds a new node that Prometheus does not scrape yet.
      - alert: TailraceNodeWithoutAgent
        expr: max without (instance) (tailrace_reconciler_node_silent) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Node {{ $labels.node }} is in the ring and has no running agent."
          runbook: docs/guides/runbook.md#tailracenodewithoutagent

      - alert: TailraceRowEventsHeldBack
        expr: increase(tailrace_reconciler_held_back_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Row events of {{ $labels.keyspace }}.{{ $labels.table }} cannot be sent."
          runbook: docs/guides/runbook.md#tailraceroweventsheldback

      - alert: TailraceRowsTooLarge
        expr: sum by (keyspace, table) (tailrace_reconciler_rows_withheld) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Rows of {{ $labels.keyspace }}.{{ $labels.table }} are too large, and are missing from the sinks."
          runbook: docs/guides/runbook.md#tailracerowstoolarge

      # Expiry is paused on purpose during a snapshot, and for a table whose capture has stopped.
      - alert: TailraceExpiryHeldBack
        expr: max by (keyspace, table) (tailrace_reconciler_table_time_lag_seconds{waits_for=~"input|registry"}) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Rows of {{ $labels.keyspace }}.{{ $labels.table }} have expired, but are still in the sinks."
          runbook: docs/guides/runbook.md#tailraceexpiryheldback

      - alert: TailraceWatermarkBehind
        expr: max by (keyspace, table) (tailrace_reconciler_watermark_lag_seconds{waits_for=~"input|registry"}) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The row topic of {{ $labels.keyspace }}.{{ $labels.table }} is {{ $value | humanizeDuration }} behind. tailrace wait names the cause."
          runbook: docs/guides/runbook.md#tailracewatermarkbehind

      - alert: TailraceStateDiskFilling
        expr: tailrace_reconciler_disk_free_bytes / tailrace_reconciler_disk_size_bytes < 0.15
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The disk of state.dir on {{ $labels.instance }} has {{ $value | humanizePercentage }} left."
          runbook: docs/guides/runbook.md#tailracestatediskfilling

  - name: tailrace-connect
    rules:
      - alert: TailraceConnectDown
        expr: up{job="tailrace-connect"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The Connect worker on {{ $labels.instance }} is down."
          runbook: docs/guides/runbook.md#tailraceconnectdown

      - alert: TailraceConnectorFailed
        expr: tailrace_connect_tasks{state="failed"} > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A task of {{ $labels.connector }} has failed."
          runbook: docs/guides/runbook.md#tailraceconnectorfailed

      # A connector that is stopped, deleted or without a worker has no series at all.
      - alert: TailraceConnectorNotRunning
        expr: |
          sum by (connector) (tailrace_connect_tasks{state=~"paused|unassigned"}) > 0
          or (
            sum by (connector) (max_over_time(tailrace_connect_tasks[1d])) > 0
            unless sum by (connector) (tailrace_connect_tasks) > 0
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} is paused, unassigned or gone, so its target is not being updated."
          runbook: docs/guides/runbook.md#tailraceconnectornotrunning

      - alert: TailraceSinkReadsNothing
        expr: sum by (connector) (tailrace_connect_sink_partitions) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} matches no topic."
          runbook: docs/guides/runbook.md#tailracesinkreadsnothing

      - alert: TailraceSinkTableBlocked
        expr: max by (connector) (tailrace_sink_tables_blocked) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} cannot write a table. tailrace status says why."
          runbook: docs/guides/runbook.md#tailracesinktableblocked

      - alert: TailraceRowsSetAside
        expr: sum by (connector) (tailrace_sink_rows_set_aside) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The target of {{ $labels.connector }} cannot store {{ $value }} of its rows."
          runbook: docs/guides/runbook.md#tailracerowssetaside

      - alert: TailraceSinkStalled
        expr: |
          tailrace_sink_backoff_seconds > 0
          or increase(tailrace_connect_retries_total[3m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} cannot reach its target or the registry."
          runbook: docs/guides/runbook.md#tailracesinkstalled

      # This grows whichever stage is at fault, and also while a table is idle.
      - alert: TailraceSinkBehind
        expr: |
          max by (connector) (tailrace_sink_watermark_lag_seconds) > 60
          unless max by (connector) (tailrace_sink_watermark_lag_seconds)
            <= 60 + 2 * max by (connector) (tailrace_sink_commit_interval_seconds)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} is {{ $value | humanizeDuration }} behind. tailrace wait names the cause."
          runbook: docs/guides/runbook.md#tailracesinkbehind

      - alert: TailraceSinkRejectsRows
        expr: |
          increase(tailrace_sink_rejected_total[1h]) > 0
          or (tailrace_sink_rejected_total > 0 unless tailrace_sink_rejected_total offset 1h)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has rejected rows, which are missing from its target."
          runbook: docs/guides/runbook.md#tailracesinkrejectsrows
