package io.tailrace.avro;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.io.Decoder;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/** Decodes Avro straight into Connect values. A reader is put together once for each schema. */
@FunctionalInterface
interface ConnectValueReader {
    @Nullable
    Object read(Decoder in) throws IOException;

    /** The Connect schema must be what {@link AvroToConnect} made of the Avro one. */
    static ConnectValueReader of(org.apache.avro.Schema avro, Schema connect) {
        return switch (avro.getType()) {
            case NULL -> in -> null;
            case BOOLEAN -> Decoder::readBoolean;
            case INT -> ofInt(connect);
            case LONG ->
                Timestamp.LOGICAL_NAME.equals(connect.name())
                        ? in -> Timestamp.toLogical(connect, in.readLong())
                        : Decoder::readLong;
            case FLOAT -> Decoder::readFloat;
            case DOUBLE -> Decoder::readDouble;
            case STRING -> Decoder::readString;
            case ENUM -> in -> avro.getEnumSymbols().get(in.readEnum());
            case BYTES -> in -> fromBytes(connect, in.readBytes(null).array());
            case FIXED ->
                in -> {
                    byte[] bytes = new byte[avro.getFixedSize()];
                    in.readFixed(bytes);
                    return fromBytes(connect, bytes);
                };
            case ARRAY ->
                connect.type() == Schema.Type.MAP
                        ? ofMap(
                                of(avro.getElementType().getFields().get(0).schema(), connect.keySchema()),
                                of(avro.getElementType().getFields().get(1).schema(), connect.valueSchema()))
                        : ofArray(of(avro.getElementType(), connect.valueSchema()));
            case MAP -> ofMap(Decoder::readString, of(avro.getValueType(), connect.valueSchema()));
            case RECORD -> ofRecord(avro, connect);
            case UNION -> ofUnion(avro, connect);
        };
    }

    /** A buffer, not an array, so that structs and map keys with equal bytes are equal. */
    static Object fromBytes(Schema connect, byte[] bytes) {
        return Decimal.LOGICAL_NAME.equals(connect.name()) ? Decimal.toLogical(connect, bytes) : ByteBuffer.wrap(bytes);
    }

    private static ConnectValueReader ofInt(Schema connect) {
        if (Date.LOGICAL_NAME.equals(connect.name())) {
            return in -> Date.toLogical(connect, in.readInt());
        }
        if (Time.LOGICAL_NAME.equals(connect.name())) {
            return in -> Time.toLogical(connect, in.readInt());
        }
        return switch (connect.type()) {
            case INT8 -> in -> (byte) in.readInt();
            case INT16 -> in -> (short) in.readInt();
            default -> Decoder::readInt;
        };
    }

    private static ConnectValueReader ofArray(ConnectValueReader element) {
        return in -> {
            List<@Nullable Object> list = new ArrayList<>();
            for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
                for (long i = 0; i < block; i++) {
                    list.add(element.read(in));
                }
            }
            return list;
        };
    }

    /** In binary Avro, a map and an array of entries are laid out alike. */
    private static ConnectValueReader ofMap(ConnectValueReader key, ConnectValueReader value) {
        return in -> {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
                for (long i = 0; i < block; i++) {
                    map.put(key.read(in), value.read(in));
                }
            }
            return map;
        };
    }

    private static ConnectValueReader ofRecord(org.apache.avro.Schema avro, Schema connect) {
        List<Field> fields = connect.fields();
        ConnectValueReader[] readers = fields.stream()
                .map(field -> of(avro.getFields().get(field.index()).schema(), field.schema()))
                .toArray(ConnectValueReader[]::new);
        return in -> {
            Struct struct = new Struct(connect);
            for (int i = 0; i < readers.length; i++) {
                Object value = readers[i].read(in);
                if (value != null) {
                    struct.put(fields.get(i), value);
                }
            }
            return struct;
        };
    }

    private static ConnectValueReader ofUnion(org.apache.avro.Schema avro, Schema connect) {
        List<org.apache.avro.Schema> choices = AvroToConnect.branchesButNull(avro);
        List<ConnectValueReader> branches = new ArrayList<>();
        for (org.apache.avro.Schema branch : avro.getTypes()) {
            if (choices.size() == 1 || !choices.contains(branch)) {
                branches.add(of(branch, connect));
            } else {
                Field field = connect.fields().get(choices.indexOf(branch));
                ConnectValueReader reader = of(branch, field.schema());
                branches.add(in -> new Struct(connect).put(field, reader.read(in)));
            }
        }
        return in -> branches.get(in.readIndex()).read(in);
    }
}
