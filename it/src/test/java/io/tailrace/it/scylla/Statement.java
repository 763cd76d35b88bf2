package io.tailrace.it.scylla;

import io.tailrace.core.tables.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A write that can be run as CQL, and that {@link LogModel} can log. A key holds the first primary key columns, in order. */
public sealed interface Statement {
    Map<String, Object> key();

    String toCql(TableName table, long timestamp);

    enum Verb {
        SET,
        ADD,
        PREPEND,
        REMOVE,
        /** A list's element, or a user type's field. */
        SET_AT,
        SET_FIELD
    }

    record Assignment(String column, Verb verb, int index, Object value) {
        public static Assignment of(String column, Verb verb, Object value) {
            return new Assignment(column, verb, 0, value);
        }

        public static Assignment set(String column, Object value) {
            return of(column, Verb.SET, value);
        }

        String toCql() {
            String literal = Values.literal(value);
            return column
                    + switch (verb) {
                        case SET -> " = " + literal;
                        case ADD -> " = " + column + " + " + literal;
                        case PREPEND -> " = " + literal + " + " + column;
                        case REMOVE -> " = " + column + " - " + literal;
                        case SET_AT -> "[" + index + "] = " + literal;
                        case SET_FIELD -> "." + Values.Fields.name(index) + " = " + literal;
                    };
        }
    }

    record Write(boolean isInsert, Map<String, Object> key, int ttl, List<Assignment> assignments)
            implements Statement {
        public static Write insert(Map<String, Object> key, int ttl, Assignment... assignments) {
            return new Write(true, key, ttl, List.of(assignments));
        }

        public static Write update(Map<String, Object> key, int ttl, Assignment... assignments) {
            return new Write(false, key, ttl, List.of(assignments));
        }

        @Override
        public String toCql(TableName table, long timestamp) {
            String using = " USING TIMESTAMP " + timestamp + " AND TTL " + ttl;
            if (!isInsert) {
                return "UPDATE " + table + using + " SET "
                        + assignments.stream().map(Assignment::toCql).collect(Collectors.joining(", ")) + where(key);
            }
            Map<String, Object> all = new LinkedHashMap<>(key);
            assignments.forEach(each -> all.put(each.column(), each.value()));
            return "INSERT INTO " + table + " (" + String.join(", ", all.keySet()) + ") VALUES ("
                    + all.values().stream().map(Values::literal).collect(Collectors.joining(", ")) + ")" + using;
        }
    }

    /** Of a row, or of a partition if the key stops there. */
    record Delete(Map<String, Object> key) implements Statement {
        @Override
        public String toCql(TableName table, long timestamp) {
            return "DELETE FROM " + table + " USING TIMESTAMP " + timestamp + where(key);
        }
    }

    record DeleteColumn(Map<String, Object> key, String column) implements Statement {
        @Override
        public String toCql(TableName table, long timestamp) {
            return "DELETE " + column + " FROM " + table + " USING TIMESTAMP " + timestamp + where(key);
        }
    }

    record Limit(int value, boolean inclusive) {}

    /** Over the column that follows the key. A null limit leaves that side open. */
    record DeleteRange(Map<String, Object> key, String column, Limit low, Limit high) implements Statement {
        @Override
        public String toCql(TableName table, long timestamp) {
            return new Delete(key).toCql(table, timestamp) + condition(low, ">") + condition(high, "<");
        }

        private String condition(Limit limit, String operator) {
            return limit == null
                    ? ""
                    : " AND " + column + " " + operator + (limit.inclusive() ? "= " : " ") + limit.value();
        }

        boolean covers(Map<String, Object> row) {
            return row.entrySet().containsAll(key.entrySet())
                    && row.get(column) instanceof Integer value
                    && (low == null || value > low.value() || (low.inclusive() && value == low.value()))
                    && (high == null || value < high.value() || (high.inclusive() && value == high.value()));
        }
    }

    /** Whether it deletes the row with this key. */
    default boolean deletes(Map<String, Object> row) {
        return this instanceof DeleteRange range
                ? range.covers(row)
                : this instanceof Delete && row.entrySet().containsAll(key().entrySet());
    }

    private static String where(Map<String, Object> key) {
        return key.entrySet().stream()
                .map(part -> part.getKey() + " = " + Values.literal(part.getValue()))
                .collect(Collectors.joining(" AND ", " WHERE ", ""));
    }
}
