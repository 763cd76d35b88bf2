package io.tailrace.sink.iceberg.commit;

import io.tailrace.sink.iceberg.catalog.StagedTable;
import io.tailrace.sink.iceberg.state.TableHead;
import io.tailrace.sink.iceberg.state.TableHead.Kind;
import io.tailrace.sink.iceberg.state.TableState;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Commits positions and a watermark alone. Each such snapshot takes the place of the last, so an idle table keeps its number. */
final class ProgressSnapshots {
    private ProgressSnapshots() {}

    static void stage(StagedTable table, TableHead head, TableState state) {
        TableMetadata held = table.current();
        Snapshot last = head.snapshot();
        Snapshot replaced = last != null
                        && Kind.PROGRESS.is(last)
                        && held.refs().values().stream()
                                        .filter(ref -> ref.snapshotId() == last.snapshotId())
                                        .count()
                                == 1
                ? last
                : null;
        Snapshot parent = replaced == null || replaced.parentId() == null ? null : held.snapshot(replaced.parentId());
        if (parent != null) {
            // As a sibling, so that the line of snapshots has no gap for those who read it in steps.
            table.edit(next -> next.setBranchSnapshot(parent.snapshotId(), head.branch()));
        }
        // The entries of removed files hold their least and greatest values. They go once no older snapshot needs them.
        boolean dropsEntries = replaced != null && parent == null;
        TableHead.commit(
                last == null || head.isAside()
                        ? table.table().newFastAppend().toBranch(head.branch())
                        : table.table()
                                .rewriteManifests()
                                .clusterBy(DataFile::specId)
                                .rewriteIf(manifest -> dropsEntries && manifest.hasDeletedFiles()),
                state,
                Kind.PROGRESS);
        if (replaced != null) {
            table.edit(next -> next.removeSnapshots(List.of(replaced)));
        }
    }
}
