package io.tailrace.avro;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.avro.io.Encoder;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Encodes Connect values in the layout of the schema that {@link ConnectToAvro} makes. */
final class ConnectValueWriter {
    private ConnectValueWriter() {}

    static void writeRequired(Encoder out, Schema schema, Object value) throws IOException {
        switch (schema.type()) {
            case BOOLEAN -> out.writeBoolean((Boolean) value);
            case INT8 -> out.writeInt((Byte) value);
            case INT16 -> out.writeInt((Short) value);
            case INT32 -> out.writeInt(toInt(schema, value));
            case INT64 ->
                out.writeLong(
                        value instanceof java.util.Date date ? Timestamp.fromLogical(schema, date) : (Long) value);
            case FLOAT32 -> out.writeFloat((Float) value);
            case FLOAT64 -> out.writeDouble((Double) value);
            case STRING -> out.writeString((String) value);
            case BYTES -> out.writeBytes(toBytes(schema, value));
            case ARRAY -> writeArray(out, schema, (List<?>) value);
            case MAP -> writeMap(out, schema, (Map<?, ?>) value);
            case STRUCT -> {
                for (Field field : schema.fields()) {
                    write(out, field.schema(), ((Struct) value).getWithoutDefault(field.name()), field.name());
                }
            }
        }
    }

    static byte[] toBytes(Schema schema, Object value) {
        if (value instanceof BigDecimal decimal) {
            return Decimal.fromLogical(schema, decimal);
        }
        return value instanceof ByteBuffer buffer ? Utils.toArray(buffer) : (byte[]) value;
    }

    private static void write(Encoder out, Schema schema, @Nullable Object value, String place) throws IOException {
        if (schema.isOptional()) {
            out.writeIndex(value == null ? 0 : 1);
            if (value != null) {
                writeRequired(out, schema, value);
            }
            return;
        }
        // A required field cannot be null, so here no value means that it was left at its default.
        Object present = value == null ? schema.defaultValue() : value;
        if (present == null) {
            throw new DataException("The required " + place + " is null. Make its schema optional.");
        }
        writeRequired(out, schema, present);
    }

    private static int toInt(Schema schema, Object value) {
        if (value instanceof java.util.Date date) {
            return Time.LOGICAL_NAME.equals(schema.name())
                    ? Time.fromLogical(schema, date)
                    : Date.fromLogical(schema, date);
        }
        return (Integer) value;
    }

    private static void writeArray(Encoder out, Schema schema, List<?> list) throws IOException {
        out.writeArrayStart();
        out.setItemCount(list.size());
        for (Object element : list) {
            out.startItem();
            write(out, schema.valueSchema(), element, "array element");
        }
        out.writeArrayEnd();
    }

    /** In binary Avro, a map and an array of entries are laid out alike. */
    private static void writeMap(Encoder out, Schema schema, Map<?, ?> map) throws IOException {
        out.writeMapStart();
        out.setItemCount(map.size());
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            out.startItem();
            write(out, schema.keySchema(), entry.getKey(), "map key");
            write(out, schema.valueSchema(), entry.getValue(), "map value");
        }
        out.writeMapEnd();
    }
}
