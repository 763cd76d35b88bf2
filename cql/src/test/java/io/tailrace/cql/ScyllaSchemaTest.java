package io.tailrace.cql;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.Row;
import io.tailrace.core.tables.DroppedColumn;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The rows are spelt as ScyllaDB's source code writes them. */
class ScyllaSchemaTest {
    private static final long DROPPED_AT = 1_700_000_000_123_456L;

    @Test
    void orderIsInCapitalsAndADropIsInMicroseconds() {
        Map<String, List<Row>> tables = Map.of(
                "tables", List.of(row(Map.of("id", new UUID(1, 1), "gc_grace_seconds", 0))),
                "columns",
                        List.of(
                                row(Map.of(
                                        "column_name",
                                        "pk",
                                        "kind",
                                        "partition_key",
                                        "position",
                                        0,
                                        "clustering_order",
                                        "NONE")),
                                row(Map.of(
                                        "column_name",
                                        "ck",
                                        "kind",
                                        "clustering",
                                        "position",
                                        0,
                                        "clustering_order",
                                        "DESC"))),
                "dropped_columns",
                        List.of(row(Map.of("column_name", "v", "dropped_time", Instant.ofEpochMilli(DROPPED_AT)))));

        TableDefinition table = SchemaRows.readScylla(Set.of("k"), true, cql -> {
                    assertThat(cql).doesNotContain(" cdc,", "dropped_time, kind");
                    return tables.getOrDefault(cql.replaceAll(".*system_schema\\.(\\w+).*", "$1"), List.of());
                })
                .get(0);

        assertThat(table.columns()).extracting(Column::descending).containsExactly(false, true);
        assertThat(table.dropped()).extracting(DroppedColumn::hidesUpTo).containsExactly(DROPPED_AT);
    }

    private static Row row(Map<String, Object> own) {
        Map<Object, Object> values = new HashMap<>(Map.of(0, "k", 1, "t", "type", "int", "written", 1L));
        values.putAll(own);
        return (Row) Proxy.newProxyInstance(
                Row.class.getClassLoader(),
                new Class<?>[] {Row.class, ColumnDefinitions.class},
                (self, method, arguments) -> switch (method.getName()) {
                    case "getColumnDefinitions" -> self;
                    case "contains" -> values.containsKey(arguments[0]);
                    case "isNull" -> !values.containsKey(arguments[0]);
                    default -> values.get(arguments[0]);
                });
    }
}
