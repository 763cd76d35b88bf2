package io.tailrace.oracle;

import com.datastax.oss.driver.api.core.type.DataType;
import java.util.List;

/** A table's rows as one side holds them. Values are in the form of {@link Literals}, in the order of the columns. */
public record TableContents(Name name, List<Column> columns, List<List<String>> rows) {
    public record Name(String keyspace, String table) {
        @Override
        public String toString() {
            return keyspace + "." + table;
        }
    }

    public record Column(String name, DataType type, boolean isKey) {}

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }
}
