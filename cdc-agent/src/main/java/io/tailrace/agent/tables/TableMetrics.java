package io.tailrace.agent.tables;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.control.CaptureStop;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.support.metrics.Scrape;
import io.tailrace.support.metrics.TableCounter;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What the log's thread and the snapshots' thread have done to each table since the start. */
public final class TableMetrics {
    /** For damaged bytes. */
    public static final TableName NO_TABLE = new TableName("", "");

    private final TableCounter changes = new TableCounter();
    private final TableCounter snapshotChanges = new TableCounter();
    private final TableCounter bytes = new TableCounter();
    private final TableCounter parked = new TableCounter();
    private volatile List<ControlRecord.Status> announced = List.of();
    private volatile List<ControlRecord.Status> captured = List.of();

    TableMetrics() {
        parked.startAtZero(NO_TABLE);
    }

    public void published(TableName table, boolean isInSnapshot, int size) {
        (isInSnapshot ? snapshotChanges : changes).add(table, 1);
        bytes.add(table, size);
    }

    public void parked(TableName table) {
        parked.add(table, 1);
    }

    public void announced(List<ControlRecord.Status> statuses) {
        announced = statuses;
        captured = statuses.stream().filter(status -> status.stop() == null).toList();
        for (TableCounter counter : List.of(changes, snapshotChanges, bytes, parked)) {
            captured.forEach(status -> counter.startAtZero(status.table().name()));
        }
    }

    public long parkedChanges() {
        return parked.total();
    }

    /** The changes to a table that were read from the commit log, repeats included. */
    public long logged(TableName table) {
        return changes.of(table) + parked.of(table);
    }

    public long publishedBytes() {
        return bytes.total();
    }

    public void writeTo(Scrape scrape) {
        changes.writeTo(scrape.counter("tailrace_agent_changes_total", "Change events sent from the commit log."));
        snapshotChanges.writeTo(
                scrape.counter("tailrace_agent_snapshot_changes_total", "Change events sent from snapshots."));
        bytes.writeTo(scrape.counter(
                "tailrace_agent_sent_bytes_total", "Size of the change events sent, before compression."));
        parked.writeTo(scrape.counter("tailrace_agent_parked_total", "Changes parked; damaged bytes have no table."));
        writeSnapshots(
                scrape.gauge(
                        "tailrace_agent_snapshot_progress_ratio",
                        "Progress of this node's snapshot; 1 when none is due."),
                snapshot -> snapshot.percent() / 100.0);
        writeSnapshots(
                scrape.gauge("tailrace_agent_snapshot_failed", "1 while a snapshot has stopped, to be tried again."),
                snapshot -> snapshot.phase() == SnapshotStatus.Phase.FAILED ? 1 : 0);
        Scrape.Family impossible = scrape.gauge(
                "tailrace_agent_capture_impossible", "1 while a table is asked for and cannot be captured.");
        for (ControlRecord.Status status : announced) {
            CaptureStop stop = status.stop();
            TableName name = status.table().name();
            if (stop == null || stop.kind() == CaptureStop.Kind.IMPOSSIBLE) {
                impossible.add(stop == null ? 0 : 1, "keyspace", name.keyspace(), "table", name.table());
            }
        }
    }

    private void writeSnapshots(Scrape.Family family, ToDoubleFunction<SnapshotStatus> value) {
        for (ControlRecord.Status status : captured) {
            TableName name = status.table().name();
            family.add(value.applyAsDouble(status.snapshot()), "keyspace", name.keyspace(), "table", name.table());
        }
    }
}
