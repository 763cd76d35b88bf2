# Run with: promtool test rules alerts_test.yml
# Each case has a series that must alert and one that must not.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: cdc_raw fills, beside one that the spool holds at half
    interval: 1m
    input_series:
      - {series: 'tailrace_agent_cdc_raw_bytes{instance="a"}', values: 50+5x10}
      - {series: 'tailrace_agent_cdc_raw_limit_bytes{instance="a"}', values: 100x10}
      - {series: 'tailrace_agent_cdc_raw_bytes{instance="b"}', values: 52x10}
      - {series: 'tailrace_agent_cdc_raw_limit_bytes{instance="b"}', values: 100x10}
    alert_rule_test:
      - {eval_time: 3m, alertname: TailraceCdcRawFilling, exp_alerts: []}
      - eval_time: 4m
        alertname: TailraceCdcRawFilling
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "cdc_raw on a is 70% full, and the agent cannot move more segments to its spool."
              runbook: docs/guides/runbook.md#tailracecdcrawfilling
      - {eval_time: 6m, alertname: TailraceCdcRawNearlyFull, exp_alerts: []}
      - eval_time: 7m
        alertname: TailraceCdcRawNearlyFull
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: "cdc_raw on a is 85% full. At 100%, Cassandra rejects writes."
              runbook: docs/guides/runbook.md#tailracecdcrawnearlyfull

  - name: a spool grows fast, one is over half full, one drains and one is switched off
    interval: 1m
    input_series:
      - {series: 'tailrace_agent_spool_bytes{instance="a"}', values: 0+10x20}
      - {series: 'tailrace_agent_spool_bytes{instance="b"}', values: 600x20}
      - {series: 'tailrace_agent_spool_bytes{instance="c"}', values: 400-10x20}
      - {series: 'tailrace_agent_spool_bytes{instance="d"}', values: 0x20}
      - {series: 'tailrace_agent_spool_limit_bytes{instance="a"}', values: 1000x20}
      - {series: 'tailrace_agent_spool_limit_bytes{instance="b"}', values: 1000x20}
      - {series: 'tailrace_agent_spool_limit_bytes{instance="c"}', values: 1000x20}
      - {series: 'tailrace_agent_spool_limit_bytes{instance="d"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: TailraceSpoolFilling, exp_alerts: []}
      - eval_time: 10m
        alertname: TailraceSpoolFilling
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "The spool on a is over half full, or will be full within four hours."
              runbook: docs/guides/runbook.md#tailracespoolfilling
          - exp_labels: {severity: warning, instance: b}
            exp_annotations:
              summary: "The spool on b is over half full, or will be full within four hours."
              runbook: docs/guides/runbook.md#tailracespoolfilling

  - name: processes go down, and one only restarts
    interval: 1m
    input_series:
      - {series: 'up{job="tailrace-agent", instance="a"}', values: 1 0x5}
      - {series: 'up{job="tailrace-reconciler", instance="a"}', values: 1 0x5}
      - {series: 'up{job="tailrace-connect", instance="a"}', values: 1 0x5}
      - {series: 'up{job="tailrace-agent", instance="b"}', values: 1 1 1 0 1 1}
      - {series: 'up{job="tailrace-reconciler", instance="b"}', values: 1 1 1 0 1 1}
      - {series: 'up{job="tailrace-connect", instance="b"}', values: 1 1 1 0 1 1}
    alert_rule_test:
      - eval_time: 3m
        alertname: TailraceAgentDown
        exp_alerts:
          - exp_labels: {severity: critical, job: tailrace-agent, instance: a}
            exp_annotations:
              summary: "The agent on a is down, so nothing drains or monitors its cdc_raw."
              runbook: docs/guides/runbook.md#tailraceagentdown
      - eval_time: 3m
        alertname: TailraceReconcilerDown
        exp_alerts:
          - exp_labels: {severity: critical, job: tailrace-reconciler, instance: a}
            exp_annotations:
              summary: "The reconciler on a is down."
              runbook: docs/guides/runbook.md#tailracereconcilerdown
      - eval_time: 3m
        alertname: TailraceConnectDown
        exp_alerts:
          - exp_labels: {severity: critical, job: tailrace-connect, instance: a}
            exp_annotations:
              summary: "The Connect worker on a is down."
              runbook: docs/guides/runbook.md#tailraceconnectdown

  - name: health fails for long, and for a moment
    interval: 1m
    input_series:
      - {series: 'tailrace_agent_healthy{instance="a"}', values: 1 0x9}
      - {series: 'tailrace_agent_healthy{instance="b"}', values: 1x4 0x2 1}
      - {series: 'tailrace_reconciler_healthy{instance="a"}', values: 1 0x9}
      - {series: 'tailrace_reconciler_healthy{instance="b"}', values: 1x4 0x2 1}
    alert_rule_test:
      - eval_time: 6m
        alertname: TailraceAgentNotFlowing
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: "Changes are not flowing from a. Its /health says why."
              runbook: docs/guides/runbook.md#tailraceagentnotflowing
      - eval_time: 6m
        alertname: TailraceReconcilerBehind
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: "The reconciler on a is behind or stuck. Its /health says why."
              runbook: docs/guides/runbook.md#tailracereconcilerbehind

  - name: a snapshot keeps failing, and one succeeds at a later try
    interval: 1m
    input_series:
      - {series: 'tailrace_agent_snapshot_failed{instance="a", keyspace="k", table="t"}', values: 1x12}
      - {series: 'tailrace_agent_snapshot_failed{instance="b", keyspace="k", table="t"}', values: 1x4 0x8}
    alert_rule_test:
      - eval_time: 11m
        alertname: TailraceSnapshotFailed
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, keyspace: k, table: t}
            exp_annotations:
              summary: "The snapshot of k.t on a keeps failing."
              runbook: docs/guides/runbook.md#tailracesnapshotfailed

  - name: changes are parked, also before the first scrape, and the alert ends an hour later
    interval: 1m
    input_series:
      - {series: 'tailrace_agent_parked_total{instance="a", keyspace="k", table="t"}', values: 0 0 1x70}
      - {series: 'tailrace_agent_parked_total{instance="b", keyspace="k", table="t"}', values: _ _ 1x70}
      - {series: 'tailrace_agent_parked_total{instance="c", keyspace="k", table="t"}', values: 0x72}
      - {series: 'tailrace_reconciler_parked_total{instance="d", keyspace="k", table="t"}', values: 0 0 3x70}
      - {series: 'tailrace_reconciler_parked_total{instance="e", keyspace="k", table="t"}', values: _ _ 3x70}
    alert_rule_test:
      - {eval_time: 1m, alertname: TailraceChangesParked, exp_alerts: []}
      - eval_time: 3m
        alertname: TailraceChangesParked
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, keyspace: k, table: t}
            exp_annotations:
              summary: "a has parked changes of k.t, which are missing from the sinks."
              runbook: docs/guides/runbook.md#tailracechangesparked
          - exp_labels: {severity: warning, instance: b, keyspace: k, table: t}
            exp_annotations:
              summary: "b has parked changes of k.t, which are missing from the sinks."
              runbook: docs/guides/runbook.md#tailracechangesparked
          - exp_labels: {severity: warning, instance: d, keyspace: k, table: t}
            exp_annotations:
              summary: "d has parked changes of k.t, which are missing from the sinks."
              runbook: docs/guides/runbook.md#tailracechangesparked
          - exp_labels: {severity: warning, instance: e, keyspace: k, table: t}
            exp_annotations:
              summary: "e has parked changes of k.t, which are missing from the sinks."
              runbook: docs/guides/runbook.md#tailracechangesparked
      - {eval_time: 70m, alertname: TailraceChangesParked, exp_alerts: []}

  - name: two reconcilers miss one node
    interval: 1m
    input_series:
      - {series: 'tailrace_reconciler_node_silent{instance="a", node="n1"}', values: 1x12}
      - {series: 'tailrace_reconciler_node_silent{instance="a", node="n2"}', values: 0x8 1x3}
      - {series: 'tailrace_reconciler_node_silent{instance="b", node="n1"}', values: 1x12}
      - {series: 'tailrace_reconciler_node_silent{instance="b", node="n2"}', values: 0x8 1x3}
    alert_rule_test:
      - eval_time: 11m
        alertname: TailraceNodeWithoutAgent
        exp_alerts:
          - exp_labels: {severity: critical, node: n1}
            exp_annotations:
              summary: "Node n1 is in the ring and has no running agent."
              runbook: docs/guides/runbook.md#tailracenodewithoutagent

  - name: row events are held back again and again, and once
    interval: 1m
    input_series:
      - {series: 'tailrace_reconciler_held_back_total{instance="a", keyspace="k", table="t"}', values: 0+6x10}
      - {series: 'tailrace_reconciler_held_back_total{instance="b", keyspace="k", table="t"}', values: 0 1x9}
    alert_rule_test:
      - eval_time: 7m
        alertname: TailraceRowEventsHeldBack
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, keyspace: k, table: t}
            exp_annotations:
              summary: "Row events of k.t cannot be sent."
              runbook: docs/guides/runbook.md#tailraceroweventsheldback

  - name: a disk is nearly full
    interval: 1m
    input_series:
      - {series: 'tailrace_reconciler_disk_free_bytes{instance="a"}', values: 10x12}
      - {series: 'tailrace_reconciler_disk_free_bytes{instance="b"}', values: 40x12}
      - {series: 'tailrace_reconciler_disk_size_bytes{instance="a"}', values: 100x12}
      - {series: 'tailrace_reconciler_disk_size_bytes{instance="b"}', values: 100x12}
    alert_rule_test:
      - eval_time: 11m
        alertname: TailraceStateDiskFilling
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "The disk of state.dir on a has 10% left."
              runbook: docs/guides/runbook.md#tailracestatediskfilling

  - name: a task fails
    interval: 1m
    input_series:
      - {series: 'tailrace_connect_tasks{connector="a", state="failed"}', values: 0 1x4}
      - {series: 'tailrace_connect_tasks{connector="b", state="failed"}', values: 0x5}
      - {series: 'tailrace_connect_tasks{connector="b", state="running"}', values: 2x5}
    alert_rule_test:
      - eval_time: 3m
        alertname: TailraceConnectorFailed
        exp_alerts:
          - exp_labels: {severity: critical, connector: a, state: failed}
            exp_annotations:
              summary: "A task of a has failed."
              runbook: docs/guides/runbook.md#tailraceconnectorfailed

  - name: one sink waits for its target, one for the registry, and one did for a moment
    interval: 1m
    input_series:
      - {series: 'tailrace_sink_backoff_seconds{connector="a"}', values: 30x10}
      - {series: 'tailrace_connect_retries_total{connector="b"}', values: 0+1x10}
      - {series: 'tailrace_sink_backoff_seconds{connector="c"}', values: 0 1 0x8}
      - {series: 'tailrace_connect_retries_total{connector="c"}', values: 0 4x9}
    alert_rule_test:
      - eval_time: 7m
        alertname: TailraceSinkStalled
        exp_alerts:
          - exp_labels: {severity: critical, connector: a}
            exp_annotations:
              summary: "a cannot reach its target or the registry."
              runbook: docs/guides/runbook.md#tailracesinkstalled
          - exp_labels: {severity: critical, connector: b}
            exp_annotations:
              summary: "b cannot reach its target or the registry."
              runbook: docs/guides/runbook.md#tailracesinkstalled

  - name: one task holds a sink's watermark back, and a snapshot excuses a row topic's
    interval: 1m
    input_series:
      - {series: 'tailrace_sink_watermark_lag_seconds{connector="a", task="0"}', values: 1x15}
      - {series: 'tailrace_sink_watermark_lag_seconds{connector="a", task="1"}', values: 120x15}
      - {series: 'tailrace_sink_watermark_lag_seconds{connector="b", task="0"}', values: 1x15}
      - {series: 'tailrace_sink_watermark_lag_seconds{connector="lake", task="0"}', values: 120x15}
      - {series: 'tailrace_sink_commit_interval_seconds{connector="lake", task="0"}', values: 60x15}
      - {series: 'tailrace_sink_commit_interval_seconds{connector="a", task="1"}', values: 0x15}
      - {series: 'tailrace_reconciler_watermark_lag_seconds{keyspace="k", table="a", waits_for="input"}', values: 120x15}
      - {series: 'tailrace_reconciler_watermark_lag_seconds{keyspace="k", table="b", waits_for="snapshot"}', values: 120x15}
    alert_rule_test:
      - eval_time: 12m
        alertname: TailraceSinkBehind
        exp_alerts:
          - exp_labels: {severity: warning, connector: a}
            exp_annotations:
              summary: "a is 2m 0s behind. tailrace wait names the cause."
              runbook: docs/guides/runbook.md#tailracesinkbehind
      - eval_time: 12m
        alertname: TailraceWatermarkBehind
        exp_alerts:
          - exp_labels: {severity: warning, keyspace: k, table: a}
            exp_annotations:
              summary: "The row topic of k.a is 2m 0s behind. tailrace wait names the cause."
              runbook: docs/guides/runbook.md#tailracewatermarkbehind

  - name: a sink rejects a row
    interval: 1m
    input_series:
      - {series: 'tailrace_sink_rejected_total{connector="a"}', values: 0 0 1x70}
      - {series: 'tailrace_sink_rejected_total{connector="b"}', values: 0x72}
    alert_rule_test:
      - eval_time: 3m
        alertname: TailraceSinkRejectsRows
        exp_alerts:
          - exp_labels: {severity: warning, connector: a}
            exp_annotations:
              summary: "a has rejected rows, which are missing from its target."
              runbook: docs/guides/runbook.md#tailracesinkrejectsrows
      - {eval_time: 70m, alertname: TailraceSinkRejectsRows, exp_alerts: []}

  - name: connectors are paused, unassigned and deleted, and one only moves to another worker
    interval: 1m
    input_series:
      - {series: 'tailrace_connect_tasks{connector="a", state="paused"}', values: 1x20}
      - {series: 'tailrace_connect_tasks{connector="b", state="unassigned"}', values: 1x20}
      - {series: 'tailrace_connect_tasks{connector="c", state="running"}', values: 1 1 stale}
      - {series: 'tailrace_connect_tasks{connector="d", state="running", instance="x"}', values: 1 1 stale}
      - {series: 'tailrace_connect_tasks{connector="d", state="running", instance="y"}', values: 0x5 1x15}
    alert_rule_test:
      - eval_time: 15m
        alertname: TailraceConnectorNotRunning
        exp_alerts:
          - exp_labels: {severity: warning, connector: a}
            exp_annotations:
              summary: "a is paused, unassigned or gone, so its target is not being updated."
              runbook: docs/guides/runbook.md#tailraceconnectornotrunning
          - exp_labels: {severity: warning, connector: b}
            exp_annotations:
              summary: "b is paused, unassigned or gone, so its target is not being updated."
              runbook: docs/guides/runbook.md#tailraceconnectornotrunning
          - exp_labels: {severity: warning, connector: c}
            exp_annotations:
              summary: "c is paused, unassigned or gone, so its target is not being updated."
              runbook: docs/guides/runbook.md#tailraceconnectornotrunning

  - name: a sink reads nothing, and another has a spare task
    interval: 1m
    input_series:
      - {series: 'tailrace_connect_sink_partitions{connector="a", task="0"}', values: 0x15}
      - {series: 'tailrace_connect_sink_partitions{connector="b", task="0"}', values: 0x15}
      - {series: 'tailrace_connect_sink_partitions{connector="b", task="1"}', values: 1x15}
    alert_rule_test:
      - eval_time: 12m
        alertname: TailraceSinkReadsNothing
        exp_alerts:
          - exp_labels: {severity: warning, connector: a}
            exp_annotations:
              summary: "a matches no topic."
              runbook: docs/guides/runbook.md#tailracesinkreadsnothing

  - name: a table stays blocked and rows stay set aside, beside a sink where both pass
    interval: 1m
    input_series:
      - {series: 'tailrace_sink_tables_blocked{connector="a"}', values: 1x10}
      - {series: 'tailrace_sink_tables_blocked{connector="b"}', values: 1 1 0x8}
      - {series: 'tailrace_sink_rows_set_aside{connector="a"}', values: 2x10}
      - {series: 'tailrace_sink_rows_set_aside{connector="b"}', values: 1 1 0x8}
    alert_rule_test:
      - eval_time: 7m
        alertname: TailraceSinkTableBlocked
        exp_alerts:
          - exp_labels: {severity: critical, connector: a}
            exp_annotations:
              summary: "a cannot write a table. tailrace status says why."
              runbook: docs/guides/runbook.md#tailracesinktableblocked
      - eval_time: 7m
        alertname: TailraceRowsSetAside
        exp_alerts:
          - exp_labels: {severity: warning, connector: a}
            exp_annotations:
              summary: "The target of a cannot store 2 of its rows."
              runbook: docs/guides/runbook.md#tailracerowssetaside

  - name: one table cannot be captured, has rows too large and waits for its input, and another is well
    interval: 1m
    input_series:
      - {series: 'tailrace_agent_capture_impossible{keyspace="k", table="a"}', values: 1x10}
      - {series: 'tailrace_agent_capture_impossible{keyspace="k", table="b"}', values: 0x10}
      - {series: 'tailrace_reconciler_rows_withheld{keyspace="k", table="a"}', values: 1x10}
      - {series: 'tailrace_reconciler_rows_withheld{keyspace="k", table="b"}', values: 0x10}
      - {series: 'tailrace_reconciler_table_time_lag_seconds{keyspace="k", table="a", waits_for="input"}', values: 900x10}
      - {series: 'tailrace_reconciler_table_time_lag_seconds{keyspace="k", table="b", waits_for="snapshot"}', values: 900x10}
    alert_rule_test:
      - eval_time: 7m
        alertname: TailraceTableNotCaptured
        exp_alerts:
          - exp_labels: {severity: critical, keyspace: k, table: a}
            exp_annotations:
              summary: "k.a cannot be captured. tailrace status says why."
              runbook: docs/guides/runbook.md#tailracetablenotcaptured
      - eval_time: 7m
        alertname: TailraceRowsTooLarge
        exp_alerts:
          - exp_labels: {severity: warning, keyspace: k, table: a}
            exp_annotations:
              summary: "Rows of k.a are too large, and are missing from the sinks."
              runbook: docs/guides/runbook.md#tailracerowstoolarge
      - eval_time: 7m
        alertname: TailraceExpiryHeldBack
        exp_alerts:
          - exp_labels: {severity: warning, keyspace: k, table: a}
            exp_annotations:
              summary: "Rows of k.a have expired, but are still in the sinks."
              runbook: docs/guides/runbook.md#tailraceexpiryheldback
