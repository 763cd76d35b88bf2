package io.tailrace.it.scylla;

import com.datastax.oss.driver.api.core.uuid.Uuids;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.it.scylla.Statement.Assignment;
import io.tailrace.it.scylla.Statement.Verb;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What ScyllaDB logs for a statement, as its documentation describes it. It shares no code with the decoder. It keeps the
 * keys of each list's elements, so writes to a list must come in the order of their timestamps.
 */
public final class LogModel {
    public static final String OPERATION = "cdc$operation";
    public static final String TTL = "cdc$ttl";
    public static final String DELETED = "cdc$deleted_";
    public static final String ELEMENTS = "cdc$deleted_elements_";

    /** A row of the log, but for its stream and its numbering. */
    public record Logged(long timestamp, Map<String, Object> columns) {}

    private record Place(Map<String, Object> row, String column) {}

    private record Item(Object value, long timestamp) {}

    private final Map<Place, NavigableMap<Long, Item>> lists = new HashMap<>();
    private TableDefinition table;
    private Function<Map<String, Object>, Map<String, Object>> images;
    private long keys;

    public LogModel(TableDefinition table) {
        this.table = table;
    }

    /** Switches both images on. The function gives a row's earlier values, or null if there was no such row. */
    public LogModel withImages(Function<Map<String, Object>, Map<String, Object>> earlier) {
        images = earlier;
        return this;
    }

    public TableDefinition table() {
        return table;
    }

    void redefine(TableDefinition altered) {
        table = altered;
    }

    /** The key of the element that was the nth to be added to any list; negative if it was prepended. */
    public static UUID listKey(long nth) {
        return Uuids.startOf(1_262_304_000_000L + nth);
    }

    int listSize(Map<String, Object> row, String column) {
        return list(row, column).size();
    }

    /** The rows of one batch on one partition. */
    public List<Logged> log(List<? extends Statement> batch, long timestamp) {
        List<Logged> rows = new ArrayList<>();
        for (Statement statement : batch) {
            Map<String, Object> key = statement.key();
            boolean hasImages =
                    images != null && key.size() == table.primaryKey().size();
            if (hasImages && images.apply(key) != null) {
                rows.add(row(timestamp, 0, key, images.apply(key), 0));
            }
            log(statement, timestamp, rows);
            if (hasImages && batch.stream().noneMatch(any -> any.deletes(key))) {
                rows.add(row(timestamp, 9, key, Objects.requireNonNullElse(images.apply(key), Map.of()), 0));
            }
        }
        for (Statement statement : batch) {
            lists.forEach((place, items) ->
                    items.values().removeIf(item -> item.timestamp() <= timestamp && statement.deletes(place.row())));
        }
        return rows;
    }

    private void log(Statement statement, long timestamp, List<Logged> rows) {
        Map<String, Object> key = statement.key();
        if (statement instanceof Statement.Write write) {
            Map<String, Object> partition = new LinkedHashMap<>();
            table.columns(Column.Kind.PARTITION_KEY)
                    .forEach(column -> partition.put(column.name(), key.get(column.name())));
            write(write, Column.Kind.STATIC, partition, timestamp, rows);
            write(write, Column.Kind.REGULAR, key, timestamp, rows);
        } else if (statement instanceof Statement.DeleteColumn delete) {
            // SET x = null puts a collection's tombstone just before its timestamp, and is logged at the timestamp.
            long at = column(delete.column()).type().isMultiCell() ? timestamp + 1 : timestamp;
            log(Statement.Write.update(key, 0, Assignment.set(delete.column(), null)), at, rows);
        } else if (statement instanceof Statement.DeleteRange range) {
            boolean descending = column(range.column()).descending();
            rows.add(bound(range, descending ? range.high() : range.low(), 5, timestamp));
            rows.add(bound(range, descending ? range.low() : range.high(), 7, timestamp));
        } else {
            rows.add(row(
                    timestamp,
                    key.size() == table.columns(Column.Kind.PARTITION_KEY).size() ? 4 : 3,
                    key,
                    Map.of(),
                    0));
        }
    }

    private static Logged bound(Statement.DeleteRange range, Statement.Limit limit, int inclusive, long timestamp) {
        return limit == null
                ? row(timestamp, inclusive, range.key(), Map.of(), 0)
                : row(
                        timestamp,
                        limit.inclusive() ? inclusive : inclusive + 1,
                        range.key(),
                        Map.of(range.column(), limit.value()),
                        0);
    }

    private void write(
            Statement.Write write, Column.Kind kind, Map<String, Object> key, long timestamp, List<Logged> rows) {
        Map<String, Object> cells = new HashMap<>();
        Map<String, Object> elements = new HashMap<>();
        Map<String, Object> dead = new HashMap<>();
        for (Assignment assignment : write.assignments()) {
            Column column = column(assignment.column());
            if (column.kind() != kind) {
                continue;
            }
            if (column.type().isMultiCell()) {
                assign(column, assignment, key, timestamp, elements, dead);
            } else if (assignment.value() == null) {
                dead.put(DELETED + column.name(), true);
            } else {
                cells.put(column.name(), assignment.value());
            }
        }
        boolean hasMarker = write.isInsert()
                && kind == Column.Kind.REGULAR
                && key.size() == table.primaryKey().size();
        // Tombstones have no TTL, so they part from what has one.
        if (write.ttl() == 0) {
            cells.putAll(elements);
            cells.putAll(dead);
            elements.clear();
            dead.clear();
        }
        if (hasMarker) {
            rows.add(row(timestamp, 2, key, cells, write.ttl()));
        } else {
            elements.putAll(cells);
        }
        if (!dead.isEmpty()) {
            rows.add(row(timestamp, 1, key, dead, 0));
        }
        if (!elements.isEmpty()) {
            rows.add(row(timestamp, 1, key, elements, write.ttl()));
        }
    }

    @SuppressWarnings("unchecked")
    private void assign(
            Column column,
            Assignment assignment,
            Map<String, Object> key,
            long timestamp,
            Map<String, Object> live,
            Map<String, Object> dead) {
        String name = column.name();
        Object value = assignment.value();
        if (assignment.verb() == Verb.SET) {
            dead.put(DELETED + name, true);
        }
        if (column.type() instanceof CqlType.ListOf) {
            assignList(list(key, name), assignment, timestamp, live, dead);
        } else if (column.type() instanceof CqlType.UserType type) {
            List<Integer> fields = ((Values.Fields) live.computeIfAbsent(
                            name,
                            unused -> Values.Fields.of(new Integer[type.parts().size()])))
                    .values();
            if (value instanceof Values.Fields whole) {
                live.put(name, whole);
            } else if (assignment.verb() == Verb.SET_FIELD && value != null) {
                fields.set(assignment.index(), (Integer) value);
            } else if (assignment.verb() == Verb.SET_FIELD) {
                ((Set<Short>) dead.computeIfAbsent(ELEMENTS + name, unused -> new TreeSet<>()))
                        .add((short) assignment.index());
            }
        } else if (assignment.verb() == Verb.REMOVE) {
            dead.put(ELEMENTS + name, value);
        } else if (value != null && !value.equals(Set.of()) && !value.equals(Map.of())) {
            live.put(name, value);
        }
    }

    private void assignList(
            NavigableMap<Long, Item> list,
            Assignment assignment,
            long timestamp,
            Map<String, Object> live,
            Map<String, Object> dead) {
        Map<Long, Object> added = new TreeMap<>();
        List<?> values = assignment.value() instanceof List<?> given ? given : List.of();
        switch (assignment.verb()) {
            case SET, ADD -> values.forEach(value -> added.put(++keys, value));
            case PREPEND -> {
                for (int i = values.size() - 1; i >= 0; i--) {
                    keys++;
                    added.put(-keys, values.get(i));
                }
            }
            case SET_AT -> added.put(List.copyOf(list.keySet()).get(assignment.index()), assignment.value());
            case REMOVE -> {
                List<Long> gone = list.keySet().stream()
                        .filter(nth -> values.contains(list.get(nth).value()))
                        .toList();
                gone.forEach(list::remove);
                if (!gone.isEmpty()) {
                    dead.put(
                            ELEMENTS + assignment.column(),
                            gone.stream().map(LogModel::listKey).toList());
                }
            }
            case SET_FIELD -> throw new IllegalArgumentException("a list has no fields");
        }
        if (assignment.verb() == Verb.SET) {
            list.clear();
        }
        Map<UUID, Object> logged = new LinkedHashMap<>();
        added.forEach((nth, value) -> {
            list.put(nth, new Item(value, timestamp));
            logged.put(listKey(nth), value);
        });
        if (!logged.isEmpty()) {
            live.put(assignment.column(), logged);
        }
    }

    private NavigableMap<Long, Item> list(Map<String, Object> row, String column) {
        return lists.computeIfAbsent(new Place(row, column), unused -> new TreeMap<>());
    }

    private Column column(String name) {
        return table.columns().stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static Logged row(
            long timestamp, int operation, Map<String, Object> key, Map<String, Object> values, int ttl) {
        Map<String, Object> columns = new HashMap<>(key);
        columns.putAll(values);
        columns.put(OPERATION, (byte) operation);
        if (ttl != 0) {
            columns.put(TTL, (long) ttl);
        }
        return new Logged(timestamp, columns);
    }

    /** The rows with all their columns. Those of one timestamp share a time, and are numbered from 0. */
    public static List<Map<String, Object>> complete(
            List<Logged> rows, Function<Long, ByteBuffer> streamAt, Random random) {
        List<Map<String, Object>> complete = new ArrayList<>();
        rows.stream()
                .collect(Collectors.groupingBy(Logged::timestamp, TreeMap::new, Collectors.toList()))
                .forEach((timestamp, group) -> {
                    long ticks = Uuids.startOf(0).timestamp() + timestamp * 10;
                    UUID time = new UUID(
                            ticks << 32 | ((ticks >>> 16) & 0xffff0000L) | 0x1000 | ticks >>> 48, random.nextLong());
                    for (int i = 0; i < group.size(); i++) {
                        Map<String, Object> columns = new HashMap<>(group.get(i).columns());
                        columns.putAll(Map.of(
                                "cdc$stream_id", streamAt.apply(timestamp), "cdc$time", time, "cdc$batch_seq_no", i));
                        if (i == group.size() - 1) {
                            columns.put("cdc$end_of_batch", true);
                        }
                        complete.add(columns);
                    }
                });
        return complete;
    }
}
