package io.tailrace.reconciler.task;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import io.tailrace.reconciler.merge.TableTimeTracker;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.reconciler.resync.Resyncs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/** Kafka's change topics as one task's {@link TableTimeTracker} needs them. */
record ChangeTopics(Environment environment, int partition, Resyncs resyncs) implements TableTimeTracker.Input {
    @Override
    public Map<TableName, Future<Long>> ends(List<TableName> tables) {
        Map<String, TableName> byTopic = new HashMap<>();
        tables.forEach(table -> byTopic.put(environment.names().changes(table.keyspace(), table.table()), table));
        Map<String, Future<Long>> asked = environment.topics().offsets().endsLater(byTopic.keySet(), partition);
        Map<TableName, Future<Long>> ends = new HashMap<>();
        asked.forEach((topic, end) -> ends.put(requireNonNull(byTopic.get(topic)), end));
        return ends;
    }

    @Override
    public long next(TableName table) {
        return resyncs.nextOffset(table);
    }
}
