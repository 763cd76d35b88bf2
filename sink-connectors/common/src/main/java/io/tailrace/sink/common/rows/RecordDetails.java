package io.tailrace.sink.common.rows;

import io.tailrace.events.encoding.CqlParameters;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Finds what a record says of itself: in its envelope, in a header, or where an unwrapping transform put it. */
final class RecordDetails {
    private RecordDetails() {}

    static @Nullable String find(SinkRecord record, String name) {
        Object found = added(added(record.value(), "source"), name);
        if (found != null) {
            return found.toString();
        }
        for (String spelling : List.of(name, "__" + name, "__source_" + name)) {
            found = found != null ? found : added(record.value(), spelling);
            found = found != null ? found : header(record, spelling);
        }
        return found == null ? null : found.toString();
    }

    /** The value of a field that is no column of the table. */
    static @Nullable Object added(@Nullable Object value, String name) {
        if (!(value instanceof Struct struct)) {
            return null;
        }
        Field field = struct.schema().field(name);
        return field == null || SchemaParameters.get(field.schema(), CqlParameters.KIND) != null
                ? null
                : struct.get(field);
    }

    /** What its bytes have become depends on the worker's header.converter. */
    private static @Nullable Object header(SinkRecord record, String name) {
        Header header = record.headers().lastWithName(name);
        Object value = header == null ? null : header.value();
        return value instanceof byte[] bytes ? new String(bytes, StandardCharsets.UTF_8) : value;
    }
}
