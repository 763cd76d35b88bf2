package io.tailrace.scylla.read;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.cql.TokenRange;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.scylla.cluster.CdcTable;
import io.tailrace.scylla.cluster.ScyllaCluster;
import io.tailrace.scylla.config.TaskShare;
import io.tailrace.scylla.offsets.SliceCheckpoint;
import io.tailrace.scylla.task.QueryPool;
import io.tailrace.scylla.task.TableBackoff;
import io.tailrace.support.errors.UnavailableException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's part of one generation's snapshot: it scans its slices of the table, one after the other. */
public final class SnapshotScan {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotScan.class);
    private static final long NOT_YET = Long.MAX_VALUE;

    /** Paging goes on within a partition. A token is where a restart goes on, or a query under a new definition. */
    private record Paging(
            TableDefinition table,
            TokenRange range,
            @Nullable ByteBuffer page) {}

    private record Found(long token, Change.RowChange change) {}

    private record Result(List<Found> rows, Paging next) {}

    private final TaskServices task;
    private final TableName name;
    private final List<SliceReader> slices;
    private final TableBackoff backoff;
    private final QueryPool.Slot slot;
    private long startsAt = NOT_YET;
    private double startFraction;
    private @Nullable Paging paging;
    private @Nullable List<Long> ends;
    private boolean isScanned;
    private boolean isAcknowledged;

    public SnapshotScan(TaskServices task, TableName name, List<SliceReader> slices, TableBackoff backoff) {
        this.task = task;
        this.name = name;
        this.slices = slices;
        this.backoff = backoff;
        this.slot = task.queries().slot(backoff);
        if (slices.stream().noneMatch(slice -> slice.checkpoint().hasSnapshot())) {
            ends = List.of();
        } else if (fraction() > 0) {
            startsAt = task.clock().millis();
            startFraction = fraction();
        }
    }

    /** Every task has set its floor. The scan begins when the late writes from before those have arrived. */
    public void allHaveJoined() {
        long floor = slices.stream()
                .mapToLong(slice -> slice.checkpoint().floor())
                .max()
                .orElseThrow();
        startsAt = Math.min(
                startsAt,
                Math.max(floor, task.clock().millis())
                        + task.settings().timing().rescan());
    }

    public void close() {
        slot.close();
    }

    public SnapshotStatus status() {
        long elapsed = task.clock().millis() - startsAt;
        if (ends != null) {
            return SnapshotStatus.done(ends);
        }
        if (backoff.lasting().isPresent()) {
            return SnapshotStatus.failed(backoff.lasting().get());
        }
        if (elapsed < 0) {
            return SnapshotStatus.waiting(
                    startsAt == NOT_YET ? "the connector's other tasks" : "late writes to arrive");
        }
        double done = fraction();
        return SnapshotStatus.running(
                (int) (100 * done),
                done > startFraction ? Math.round(elapsed * (1 - done) / (done - startFraction) / 1000) : 0);
    }

    private double fraction() {
        return slices.stream()
                .mapToDouble(slice -> 1 - width(slice.unscanned()) / width(TaskShare.range(slice.index())))
                .average()
                .orElse(1);
    }

    private static double width(TokenRange range) {
        return (double) (range.upTo() - range.after());
    }

    /** Starts the next query, if one is due. */
    public boolean maybeRead(CdcTable.Ready source) {
        long now = task.clock().millis();
        if (!slot.isReady()
                || ends != null
                || now < startsAt
                || !task.throttle().tryStart()) {
            return false;
        }

        SliceReader slice = slices.stream()
                .filter(each -> width(each.unscanned()) > 0)
                .findFirst()
                .orElse(null);
        if (slice == null) {
            return maybeFinish(source.table());
        }
        SliceCheckpoint checkpoint = slice.checkpoint();
        Paging from = paging != null && paging.table().equals(source.table())
                ? paging
                : new Paging(source.table(), slice.unscanned(), null);
        slot.start(
                () -> read(from, new SnapshotRows(source.table(), checkpoint.floor(), source.defaultTtl())),
                page -> take(page, slice));
        return true;
    }

    private Result read(Paging from, SnapshotRows rows) {
        TableDefinition table = from.table();
        String cql = "SELECT " + TokenRange.tokenOf(table) + ", " + rows.selectors() + " FROM "
                + ScyllaCluster.quote(name) + " WHERE " + from.range().condition(table) + task.bypassCache();
        ScyllaCluster.Page page = task.cluster()
                .page(SimpleStatement.newInstance(cql), task.throttle().pageSize(task.fetchSize()), from.page());
        long second = task.clock().millis() / 1000;
        if (!page.rows().isEmpty() && !task.catalog().schema().current(table).equals(table)) {
            throw new UnavailableException("its schema changed during a page of its snapshot.");
        }
        List<Found> found = new ArrayList<>();
        PartitionKey last = null;
        for (var row : page.rows()) {
            List<@Nullable ByteString> values = new ArrayList<>();
            for (int i = 1; i < row.size(); i++) {
                values.add(ScyllaCluster.bytes(row, i));
            }
            Change.RowChange change = rows.toChange(values, second);
            // SELECT repeats the static cells in every row.
            found.add(new Found(
                    row.getLong(0),
                    change.key().equals(last)
                            ? new Change.RowChange(change.key(), change.clustering(), change.row(), Row.EMPTY)
                            : change));
            last = change.key();
        }
        return new Result(found, new Paging(table, from.range(), page.next()));
    }

    private void take(Result page, SliceReader slice) {

        SliceCheckpoint checkpoint = slice.checkpoint();
        long scanned = checkpoint.scanned();

        for (Found row : page.rows()) {
            task.publisher()
                    .publish(
                            page.next().table(),
                            row.change(),
                            task.origin("snapshot", row.token(), checkpoint.generation(), true),
                            SnapshotRows.place(row.token(), row.change()));
            // More rows of this token may follow.
            scanned = row.token() - 1;
        }
        task.throttle().charge(page.rows().size());
        task.metrics().snapshotRows.addAndGet(page.rows().size());
        paging = page.next().page() == null ? null : page.next();
        slice.update(checkpoint.scannedTo(paging == null ? page.next().range().upTo() : scanned));
    }

    /** The topic's ends are asked for once Kafka has every row. */
    private boolean maybeFinish(TableDefinition table) {
        if (!isScanned) {
            isScanned = true;
            task.publisher().afterAcknowledged(() -> isAcknowledged = true);
        }
        if (isAcknowledged) {
            slot.start(() -> task.publisher().ends(name), found -> {
                task.publisher().prepare(table);
                ends = found;
                LOG.info("This task's part of the snapshot of {} is done", name);
            });
        }
        return isAcknowledged;
    }
}
