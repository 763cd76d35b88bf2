package io.tailrace.it;

import io.tailrace.admin.kafka.ConsumerLag.Backlog;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.Status.Completeness;
import io.tailrace.admin.status.Status.State;
import io.tailrace.admin.status.StatusFeed;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.pipeline.control.NodeFacts;
import io.tailrace.pipeline.topics.SinkNote;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;

/** The status of a pipeline that is too large to run. Its 42nd node is silent, and every tenth table is in a snapshot. */
final class MadeUpPipeline {
    private static final List<String> SINKS = List.of("lake", "replica", "search");
    private static final int SILENT = 42;

    private MadeUpPipeline() {}

    static StatusFeed.Reading reading(int nodeCount, int tableCount) {
        long now = System.currentTimeMillis();
        Completeness completeness = Completeness.of(now - 61_000, now);
        List<Status.Node> nodes = IntStream.rangeClosed(1, nodeCount)
                .mapToObj(MadeUpPipeline::node)
                .toList();
        List<Status.Snapshot> snapshots = nodes.stream()
                .map(node -> new Status.Snapshot(node.id(), "running", 40, "40% done, about 9 min left"))
                .toList();
        Map<String, Status.Copy> copies = new TreeMap<>();
        SINKS.forEach(sink -> copies.put(sink, new Status.Copy(Backlog.NONE, SinkNote.NONE, completeness)));
        List<Status.Table> tables = new ArrayList<>();
        Map<String, StatusFeed.Facts> facts = new HashMap<>();
        for (int number = 1; number <= tableCount; number++) {
            TableName name = new TableName("shop", "table_%03d".formatted(number));
            tables.add(new Status.Table(
                    name.toString(),
                    1,
                    number % 10 == 0 ? snapshots : List.of(),
                    0,
                    false,
                    0,
                    0,
                    completeness,
                    Backlog.NONE,
                    copies,
                    Set.of(),
                    null));
            List<Column> key = List.of(new Column("id", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1));
            TableDefinition definition = new TableDefinition(name, new UUID(0, number), key, List.of(), Set.of(), 0, 1);
            facts.put(name.toString(), new StatusFeed.Facts(definition, "cdc-rows." + name, now * number / 1000, 540));
        }
        List<Status.Sink> sinks = SINKS.stream()
                .filter(sink -> tableCount > 0)
                .map(sink -> new Status.Sink(sink, State.RUNNING, 4, 0, completeness))
                .toList();
        Status.Reconciler reconciler = new Status.Reconciler(State.RUNNING, 16, 0, completeness);
        Status status = new Status("cdc", nodes, reconciler, sinks, tables, 0, List.of(), false, List.of());
        return new StatusFeed.Reading(now, status, facts, new UUID(0, SILENT));
    }

    private static Status.Node node(int number) {
        long lag = number == SILENT ? 60_000 : 200;
        NodeFacts facts =
                new NodeFacts("db-" + number + ":9042", 1, 64 << 20, 4L << 30, 0, true, true, true, 0, 1 << 20);
        return new Status.Node(
                new UUID(0, number), number == SILENT ? State.SILENT : State.RUNNING, lag, lag, lag, 0, facts);
    }
}
