package io.tailrace.reconciler;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.tables.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/** Kafka's change topics as one task's {@link Pacer} needs them. */
record ChangeTopics(Environment environment, int partition, Resyncs resyncs) implements Pacer.Input {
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
