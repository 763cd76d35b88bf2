package io.tailrace.bench.rig;

import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import io.tailrace.pipeline.topics.TopicNames;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table, and the numbered writes to it.
 *
 * @param statement with {@code %s} for the table
 * @param writesPerRow how many writes each row gets
 * @param capturedEvery one write in so many goes to the table, and the others to a twin without CDC
 */
public record Workload(
        String table,
        String columns,
        String statement,
        LongFunction<Object[]> values,
        int writesPerRow,
        int capturedEvery) {
    private static final int WIDE_COLUMNS = 50;
    private static final int ELEMENTS = 5;
    private static final int UPDATES = 10;

    public static Workload orders(String table) {
        return orders(table, 1);
    }

    private static Workload orders(String table, int capturedEvery) {
        LongFunction<Object[]> values = number -> Order.number(number).values();
        return new Workload(table, Order.COLUMNS, Order.INSERT, values, 1, capturedEvery);
    }

    /** Each row is updated ten times, in two of its columns. */
    public static Workload updates(int writes) {
        return new Workload(
                "updates",
                Order.COLUMNS,
                "UPDATE %s SET amount = ?, at = ? WHERE id = ?",
                number -> new Object[] {
                    number * 0.25,
                    Instant.ofEpochMilli(number),
                    Order.number(number % (writes / UPDATES)).id()
                },
                UPDATES,
                1);
    }

    /** A set, a map and a list of five elements each. */
    public static Workload collections() {
        return new Workload(
                "collections",
                "(id bigint PRIMARY KEY, tags set<text>, labels map<text, text>, scores list<int>)",
                "INSERT INTO %s (id, tags, labels, scores) VALUES (?, ?, ?, ?)",
                number -> {
                    Order order = Order.number(number);
                    Map<String, String> labels = IntStream.range(0, ELEMENTS)
                            .boxed()
                            .collect(Collectors.toMap(
                                    i -> "label-" + i, i -> order.note().substring(i * 10, i * 10 + 10)));
                    return new Object[] {
                        order.id(),
                        Set.copyOf(labels.values()),
                        labels,
                        IntStream.range(0, ELEMENTS)
                                .mapToObj(i -> (int) number + i)
                                .toList()
                    };
                },
                1,
                1);
    }

    /** Fifty columns. */
    public static Workload wideRows() {
        List<String> names =
                IntStream.range(0, WIDE_COLUMNS).mapToObj(i -> "c" + i).toList();
        return new Workload(
                "wide_rows",
                "(" + String.join(" bigint, ", names) + " bigint, PRIMARY KEY (c0))",
                "INSERT INTO %s (" + String.join(", ", names) + ") VALUES (?" + ", ?".repeat(WIDE_COLUMNS - 1) + ")",
                number ->
                        new SplittableRandom(number).longs(WIDE_COLUMNS).boxed().toArray(),
                1,
                1);
    }

    /** The orders, in a hundred partitions. */
    public static Workload widePartitions() {
        return new Workload(
                "wide_partitions",
                Order.COLUMNS.replace(" PRIMARY KEY", "").replace(")", ", shop int, PRIMARY KEY (shop, id))"),
                "INSERT INTO %s (id, customer, note, amount, at, shop) VALUES (?, ?, ?, ?, ?, ?)",
                number -> Stream.concat(Stream.of(Order.number(number).values()), Stream.of((int) (number % 100)))
                        .toArray(),
                1,
                1);
    }

    public static Workload mostlyUncaptured() {
        return orders("mostly_uncaptured", 20);
    }

    /** Makes the table or its twin, and prepares the write to it. */
    public PreparedStatement prepare(Rig rig, boolean captured) throws Exception {
        String name = Rig.KEYSPACE + "." + table + (captured ? "" : "_twin");
        // Compactions would fall into the measurements.
        rig.changeSchema("CREATE TABLE IF NOT EXISTS " + name + " " + columns + " WITH cdc = " + captured
                + " AND compaction = {'class': 'SizeTieredCompactionStrategy', 'enabled': false}");
        return rig.cql().prepare(statement.formatted(name));
    }

    public String topic(String prefix) {
        return new TopicNames(prefix).changes(Rig.KEYSPACE, table);
    }

    public String rowTopic(String prefix) {
        return new TopicNames(prefix).rows(Rig.KEYSPACE, table);
    }
}
