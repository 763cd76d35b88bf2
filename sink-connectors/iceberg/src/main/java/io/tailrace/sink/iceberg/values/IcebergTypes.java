package io.tailrace.sink.iceberg.values;

import io.tailrace.sink.common.rows.SchemaParameters;
import io.tailrace.sink.common.rows.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.kafka.connect.data.Schema;

/** The Iceberg type of each CQL type. The fields of a user type are known by position, since they can be renamed. */
public final class IcebergTypes {
    private IcebergTypes() {}

    /** @param ids hands out field ids */
    public static Type of(Schema cql, IntSupplier ids) {
        return switch (ValueType.of(cql)) {
            case TEXT, INET, DECIMAL -> Types.StringType.get();
            case TINYINT, SMALLINT, INT -> Types.IntegerType.get();
            case BIGINT, TIME -> Types.LongType.get();
            case FLOAT -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case BOOLEAN -> Types.BooleanType.get();
            case BLOB -> Types.BinaryType.get();
            case UUID -> Types.UUIDType.get();
            case TIMESTAMP -> Types.TimestampType.withZone();
            case DATE -> Types.DateType.get();
            case DURATION ->
                StructType.of(
                        NestedField.optional(ids.getAsInt(), "months", Types.IntegerType.get()),
                        NestedField.optional(ids.getAsInt(), "days", Types.IntegerType.get()),
                        NestedField.optional(ids.getAsInt(), "nanos", Types.LongType.get()));
            case LIST -> ListType.ofOptional(ids.getAsInt(), of(cql.valueSchema(), ids));
            case MAP ->
                MapType.ofOptional(
                        ids.getAsInt(), ids.getAsInt(), of(cql.keySchema(), ids), of(cql.valueSchema(), ids));
            case TUPLE, UDT ->
                StructType.of(cql.fields().stream()
                        .map(field -> NestedField.optional(
                                ids.getAsInt(), SchemaParameters.cqlName(field), of(field.schema(), ids)))
                        .toList());
        };
    }

    /** With ids that mean nothing. */
    public static Type of(Schema cql) {
        return of(cql, new AtomicInteger()::incrementAndGet);
    }

    /** Whether the held type takes the wanted one's values, if need be with more fields. */
    public static boolean fits(Type held, Type wanted) {
        if (held.isPrimitiveType() || held.typeId() != wanted.typeId()) {
            return held.equals(wanted);
        }
        List<NestedField> ours = held.asNestedType().fields();
        List<NestedField> theirs = wanted.asNestedType().fields();
        return IntStream.range(0, Math.min(ours.size(), theirs.size()))
                .allMatch(i -> fits(ours.get(i).type(), theirs.get(i).type()));
    }

    /** The held type with the fields that it lacks of one that {@link #fits}, and with that one's names if it is the newer. */
    public static Type widen(Type held, Type wanted, boolean renames, IntSupplier ids) {
        if (held.isPrimitiveType()) {
            return held;
        }
        List<NestedField> fields = new ArrayList<>(held.asNestedType().fields());
        List<NestedField> theirs = wanted.asNestedType().fields();
        for (int i = 0; i < theirs.size(); i++) {
            NestedField other = theirs.get(i);
            if (i == fields.size()) {
                fields.add(NestedField.optional(
                        ids.getAsInt(), other.name(), TypeUtil.assignFreshIds(other.type(), ids::getAsInt)));
            } else {
                NestedField own = fields.get(i);
                fields.set(
                        i,
                        NestedField.from(own)
                                .withName(renames ? other.name() : own.name())
                                .ofType(widen(own.type(), other.type(), renames, ids))
                                .build());
            }
        }
        NestedField first = fields.get(0);
        if (held.isMapType()) {
            return MapType.ofOptional(
                    first.fieldId(),
                    fields.get(1).fieldId(),
                    first.type(),
                    fields.get(1).type());
        }
        return held.isListType() ? ListType.ofOptional(first.fieldId(), first.type()) : StructType.of(fields);
    }
}
