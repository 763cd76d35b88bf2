package io.tailrace.it.scylla;

import static io.tailrace.it.scylla.Values.named;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.it.scylla.Statement.Assignment;
import io.tailrace.it.scylla.Statement.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Statements of every kind, over so few keys that they meet. */
public final class RandomStatements {
    private static final int PARTITIONS = 8;
    private static final int LONG_TTL = 36_000;

    private final Random random;
    private final LogModel model;

    public RandomStatements(Random random, LogModel model) {
        this.random = random;
        this.model = model;
    }

    public static TableDefinition table(TableName name, String... more) {
        return Tables.of(
                name,
                Stream.concat(
                                Stream.of(
                                        "pk int partition",
                                        "part text partition",
                                        "c1 int asc",
                                        "c2 int desc",
                                        "s int static",
                                        "sl list<int> static",
                                        "v int",
                                        "t text",
                                        "f frozen<list<int>>",
                                        "st set<int>",
                                        "m map<int,text>",
                                        "l list<int>",
                                        "u triple"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    /** A key of two, three or four columns. */
    public static Map<String, Object> key(int partition, int... clustering) {
        Map<String, Object> key = named("pk", partition, "part", "p'" + partition % 2);
        for (int i = 0; i < clustering.length; i++) {
            key.put("c" + (i + 1), clustering[i]);
        }
        return key;
    }

    /** @param mayTouchLists false for a write that is late, which the model could not follow */
    public Statement next(boolean mayTouchLists, boolean mayDelete) {
        int partition = random.nextInt(PARTITIONS);
        Map<String, Object> row = key(partition, small(), small());
        int roll = random.nextInt(mayDelete ? 100 : 88);
        if (roll < 8) {
            return write(key(partition), Column.Kind.STATIC, mayTouchLists);
        }
        if (roll < 82) {
            return write(row, Column.Kind.REGULAR, mayTouchLists);
        }
        if (roll < 88) {
            return new Statement.DeleteColumn(
                    row, columns(Column.Kind.REGULAR, mayTouchLists).get(0).name());
        }
        if (roll < 94) {
            return new Statement.Delete(roll == 88 ? key(partition) : row);
        }
        return roll < 96
                ? new Statement.DeleteRange(
                        key(partition), "c1", new Statement.Limit(small(), random.nextBoolean()), limit())
                : new Statement.DeleteRange(key(partition, small()), "c2", limit(), limit());
    }

    private Statement write(Map<String, Object> key, Column.Kind kind, boolean mayTouchLists) {
        boolean isInsert = random.nextInt(4) == 0;
        List<Column> columns = new ArrayList<>(columns(kind, mayTouchLists).stream()
                .limit(1 + random.nextInt(2))
                .toList());
        if (isInsert && kind == Column.Kind.REGULAR && random.nextInt(4) == 0) {
            columns.add(columns(Column.Kind.STATIC, mayTouchLists).get(0));
        }
        return new Statement.Write(
                isInsert,
                key,
                random.nextInt(5) == 0 ? LONG_TTL : 0,
                columns.stream()
                        .map(column -> assignment(column, key, isInsert))
                        .toList());
    }

    private List<Column> columns(Column.Kind kind, boolean withLists) {
        List<Column> columns = new ArrayList<>(model.table().columns(kind));
        columns.removeIf(column -> !withLists && column.type() instanceof CqlType.ListOf list && !list.frozen());
        Collections.shuffle(columns, random);
        return columns;
    }

    private Assignment assignment(Column column, Map<String, Object> key, boolean isInsert) {
        String name = column.name();
        CqlType type = column.type();
        if (isInsert || !type.isMultiCell() || random.nextInt(4) == 0) {
            return Assignment.set(name, random.nextInt(3) == 0 ? null : value(type));
        }
        if (type instanceof CqlType.UserType) {
            return new Assignment(name, Verb.SET_FIELD, random.nextInt(3), maybe());
        }
        int roll = random.nextInt(5);
        if (type instanceof CqlType.ListOf && roll == 0 && model.listSize(key, name) > 0) {
            return new Assignment(name, Verb.SET_AT, random.nextInt(model.listSize(key, name)), small());
        }
        if (roll < 2) {
            return Assignment.of(
                    name, Verb.REMOVE, type instanceof CqlType.ListOf ? List.of(small()) : Set.of(small()));
        }
        return Assignment.of(name, type instanceof CqlType.ListOf && roll == 2 ? Verb.PREPEND : Verb.ADD, value(type));
    }

    private Object value(CqlType type) {
        if (type instanceof CqlType.ListOf) {
            return List.of(small(), small());
        }
        if (type instanceof CqlType.SetOf) {
            return new TreeSet<>(List.of(small(), small()));
        }
        if (type instanceof CqlType.MapOf) {
            return Map.of(small(), "é" + small());
        }
        if (type instanceof CqlType.UserType) {
            return Values.Fields.of(small(), maybe(), maybe());
        }
        return type == NativeType.TEXT ? "'".repeat(small()) : (Object) random.nextInt();
    }

    private Statement.Limit limit() {
        return random.nextInt(3) == 0 ? null : new Statement.Limit(small(), random.nextBoolean());
    }

    private Integer maybe() {
        return random.nextBoolean() ? null : (Integer) small();
    }

    private int small() {
        return random.nextInt(3);
    }
}
