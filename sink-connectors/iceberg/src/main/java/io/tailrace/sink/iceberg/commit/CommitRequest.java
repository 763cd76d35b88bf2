package io.tailrace.sink.iceberg.commit;

import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import io.tailrace.sink.iceberg.state.Checkpoint;
import io.tailrace.sink.iceberg.state.TableState;
import io.tailrace.sink.iceberg.storage.FileNames;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a task wants of a table.
 *
 * @param uncommitted those of its partitions that have no offset in Kafka
 * @param from what the task has gone on from; null if it is yet to learn that
 * @param to where the rows take it; null if it only asks whether {@code from} still holds
 */
public record CommitRequest(
        TopicFacts facts,
        Set<Integer> partitions,
        Set<Integer> uncommitted,
        @Nullable Checkpoint from,
        @Nullable Checkpoint to,
        @Nullable PendingRows rows,
        List<TableState.Mark> marks) {
    public static CommitRequest load(TopicFacts facts, Set<Integer> partitions, Set<Integer> uncommitted) {
        return new CommitRequest(facts, Set.copyOf(partitions), Set.copyOf(uncommitted), null, null, null, List.of());
    }

    /** Whether a data file may have rows of the task's partitions. */
    Predicate<String> ownFiles() {
        BitSet mask = FileNames.mask(partitions);
        return file -> FileNames.maskOf(file, facts.partitions()).intersects(mask);
    }
}
