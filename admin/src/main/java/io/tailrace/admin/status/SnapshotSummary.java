package io.tailrace.admin.status;

/**
 * A table's snapshot over all nodes.
 *
 * @param state not captured, unknown, failed, running, applying, filling or done
 */
public record SnapshotSummary(String state, int percent) {
    public static SnapshotSummary of(Status.Table table, int nodes) {
        if (table.stop() != null) {
            return new SnapshotSummary("not captured", 0);
        }
        if (nodes == 0) {
            return new SnapshotSummary("unknown", 0);
        }
        if (table.snapshots().isEmpty()) {
            return new SnapshotSummary(
                    table.unfinishedTasks() > 0 ? "applying" : table.filling() ? "filling" : "done", 100);
        }
        int missing = table.snapshots().stream()
                .mapToInt(snapshot -> 100 - snapshot.percent())
                .sum();
        boolean hasFailed =
                table.snapshots().stream().anyMatch(snapshot -> snapshot.phase().equals("failed"));
        return new SnapshotSummary(hasFailed ? "failed" : "running", Math.min(99, 100 - missing / nodes));
    }
}
