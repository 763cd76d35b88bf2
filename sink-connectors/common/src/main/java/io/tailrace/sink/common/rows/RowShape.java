package io.tailrace.sink.common.rows;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.events.encoding.CqlParameters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/**
 * What one event's schema says of its table. Old and new shapes interleave, so a sink must compare their times.
 *
 * @param key the primary key, in order. Its columns can be renamed, so they are known by position.
 * @param dropped the microsecond time at which each column that is gone was dropped
 * @param excluded the columns that the source keeps from capture
 * @param sourceFields the names of the row's fields before a transform removed any, as far as the record tells
 */
public record RowShape(
        SourceTable table,
        List<SourceColumn> key,
        List<SourceColumn> values,
        Map<String, Long> dropped,
        Set<String> excluded,
        List<String> sourceFields) {

    private static final ObjectMapper JSON = new ObjectMapper();

    /** The key, and then the others. */
    public List<SourceColumn> columns() {
        return Stream.concat(key.stream(), values.stream()).toList();
    }

    public RowShape withValues(List<SourceColumn> others) {
        return new RowShape(table, key, others, dropped, excluded, sourceFields);
    }

    /** All that a bare tombstone tells. A key keeps its first names for ever, so they count as older than any other. */
    static RowShape ofKey(Schema key) {
        List<SourceColumn> columns = key.fields().stream()
                .map(field -> column(field, Long.MIN_VALUE))
                .toList();
        return new RowShape(table(key), columns, List.of(), Map.of(), Set.of(), List.of());
    }

    /** @param row the envelope's {@code after}, or the value itself if it is unwrapped */
    static RowShape of(Schema recordKey, Schema value, Schema row) {
        Map<String, Long> dropped = parse(value, CqlParameters.DROPPED, new TypeReference<>() {}, Map.of());
        Set<String> excluded = parse(value, CqlParameters.EXCLUDED, new TypeReference<>() {}, Set.of());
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
        String unwrapped = SchemaParameters.get(value, CqlParameters.COLUMNS);
        List<String> fields = unwrapped != null
                ? List.of(unwrapped.split(",", -1))
                : row.fields().stream().map(Field::name).toList();
        return new RowShape(table(recordKey), List.copyOf(key), List.copyOf(values), dropped, excluded, fields);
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

    private static <T> T parse(Schema value, String parameter, TypeReference<T> type, T absent) {
        String json = SchemaParameters.get(value, parameter);
        try {
            return json == null ? absent : JSON.readValue(json, type);
        } catch (JsonProcessingException e) {
            throw new RejectedRowException("its " + parameter + " parameter has an unknown form. Upgrade the sink.");
        }
    }
}
