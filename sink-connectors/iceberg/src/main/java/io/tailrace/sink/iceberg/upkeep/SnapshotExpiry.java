package io.tailrace.sink.iceberg.upkeep;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.catalog.TableHandle;
import io.tailrace.sink.iceberg.state.TableHead;
import io.tailrace.sink.iceberg.state.TableHead.Kind;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Expires snapshots with their files. A query may have begun on one until the next came, so its time counts from there. */
final class SnapshotExpiry {
    private SnapshotExpiry() {}

    /** It takes its turn, or frequent commits would always be first. The files go afterwards, so that those need not wait. */
    static void run(TableHandle handle, StagedTable table, long cutoff) {
        TableMetadata held = table.current();
        Snapshot head = TableHead.of(held).snapshot();
        List<Snapshot> recent = held.snapshots().stream()
                .filter(each -> each.timestampMillis() >= cutoff)
                .toList();
        // The rows from before a replay were the table's until its end, however old their snapshot is.
        if (head == null || !TableHead.isOwn(head) || recent.stream().anyMatch(Kind.REPLAYED::is)) {
            return;
        }
        long before = recent.stream().allMatch(Kind.PROGRESS::is)
                ? cutoff
                : held.snapshots().stream()
                        .mapToLong(Snapshot::timestampMillis)
                        .filter(time -> time < cutoff)
                        .max()
                        .orElse(0);
        if (held.snapshots().stream()
                .anyMatch(each -> each.timestampMillis() < before && each.snapshotId() != head.snapshotId())) {
            Queue<String> unused = new ConcurrentLinkedQueue<>();
            handle.inTurn(() -> {
                table.unstaged()
                        .expireSnapshots()
                        .expireOlderThan(before)
                        .deleteWith(unused::add)
                        .commit();
                return true;
            });
            CatalogUtil.deleteFiles(table.io(), unused, "expired");
        }
    }
}
