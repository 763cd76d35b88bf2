package io.tailrace.verifier.trace;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.TextNode;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.events.RowImage;
import io.tailrace.events.RowReader;
import io.tailrace.sink.common.rows.CanonicalJson;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceColumn;
import io.tailrace.verifier.sinks.SinkEvents;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Rows of one table as JSON values, with only the columns that are published now. Not thread-safe. */
public record RowValues(TableDefinition table, SinkEvents form) {
    /** Null for a delete. */
    static @Nullable Map<String, String> of(SinkEvent event) {
        Struct row = event.after();
        if (row == null) {
            return null;
        }
        Map<String, String> values = new LinkedHashMap<>();
        for (SourceColumn column : event.shape().columns()) {
            try {
                values.put(column.name(), CanonicalJson.of(column.schema(), row.get(column.field())));
            } catch (RejectedRowException e) {
                values.put(column.name(), new TextNode("(" + e.getMessage() + ")").toString());
            }
        }
        return values;
    }

    public Map<String, String> of(RowImage row) {
        return requireNonNull(of(form.present(row)));
    }

    /** The columns of an earlier definition that are still published, and with the same type. */
    List<Column> stillShown(TableDefinition earlier) {
        return table.visibleColumns().stream()
                .filter(now -> !now.isKey()
                        && earlier.visibleColumns().stream()
                                .anyMatch(then -> then.name().equals(now.name())
                                        && then.type().toCql().equals(now.type().toCql())))
                .toList();
    }

    /** The row of an event that was written under any definition. */
    RowImage current(RowImage key, RowReader.Read event) {
        Map<String, ByteString> values = new HashMap<>(event.row().values());
        values.keySet()
                .retainAll(stillShown(event.table()).stream().map(Column::name).toList());
        return new RowImage(key.key(), key.clustering(), values);
    }
}
