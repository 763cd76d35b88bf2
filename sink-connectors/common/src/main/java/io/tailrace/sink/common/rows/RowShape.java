package io.tailrace.sink.common.rows;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.events.encoding.CqlParameters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What one event's schema says of its table. Old and new shapes interleave, so a sink must compare their times.
 *
 * @param key the primary key, in order. Its columns can be renamed, so they are known by position.
 * @param dropped the microsecond time at which each column that is gone was dropped
 */
public record RowShape(
        SourceTable table, List<SourceColumn> key, List<SourceColumn> values, Map<String, Long> dropped) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** All that a bare tombstone tells. A key keeps its first names for ever, so they count as older than any other. */
    static RowShape ofKey(Schema key) {
        List<SourceColumn> columns = key.fields().stream()
                .map(field -> column(field, Long.MIN_VALUE))
                .toList();
        return new RowShape(table(key), columns, List.of(), Map.of());
    }

    /** @param row the envelope's {@code after}, or the value itself if it is unwrapped */
    static RowShape of(Schema recordKey, Schema value, Schema row) {
        Map<String, Long> dropped = dropped(SchemaParameters.get(value, CqlParameters.DROPPED));
        List<SourceColumn> key = new ArrayList<>();
        List<SourceColumn> values = new ArrayList<>();
        for (Field field : row.fields()) {
            String kind = SchemaParameters.get(field.schema(), CqlParameters.KIND);
            if (kind == null) {
                continue; // A transform added it.
            }
            String stated = SchemaParameters.get(field.schema(), CqlParameters.DEFINED_AT);
            long definedAt = stated == null ? 0 : Long.parseLong(stated);
            boolean isKey = CqlParameters.PARTITION_KEY.equals(kind) || CqlParameters.CLUSTERING.equals(kind);
            (isKey ? key : values).add(column(field, definedAt));
        }
        return new RowShape(table(recordKey), List.copyOf(key), List.copyOf(values), dropped);
    }

    private static SourceColumn column(Field field, long definedAt) {
        boolean inPartitionKey =
                CqlParameters.PARTITION_KEY.equals(SchemaParameters.get(field.schema(), CqlParameters.KIND));
        return new SourceColumn(SchemaParameters.cqlName(field), field, inPartitionKey, definedAt);
    }

    private static SourceTable table(Schema schema) {
        String keyspace = SchemaParameters.get(schema, CqlParameters.KEYSPACE);
        String table = SchemaParameters.get(schema, CqlParameters.TABLE);
        if (keyspace == null || table == null) {
            throw new RejectedRowException(SinkEventReader.NOT_A_ROW_EVENT);
        }
        return new SourceTable(keyspace, table);
    }

    private static Map<String, Long> dropped(@Nullable String json) {
        try {
            return json == null
                    ? Map.of()
                    : Map.copyOf(JSON.readValue(json, new TypeReference<Map<String, Long>>() {}));
        } catch (JsonProcessingException e) {
            throw new RejectedRowException(
                    "its " + CqlParameters.DROPPED + " parameter is not a JSON object of times. Upgrade the sink.");
        }
    }
}
