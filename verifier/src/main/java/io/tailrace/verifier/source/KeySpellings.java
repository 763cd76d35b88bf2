package io.tailrace.verifier.source;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.ValueParts;
import io.tailrace.events.RowImage;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The partition keys that a sink may have spelt alike: Postgres writes 1E+3 as 1000 and a nested -0.0 as 0, and a short
 * tuple gains nulls. Cassandra finds a partition by its bytes, so it may hold a row under any of them.
 */
public final class KeySpellings {
    /** Of one key, since they multiply with its parts. */
    private static final int MOST = 256;
    /** Zero has any number of them. */
    private static final int MOST_ZEROS = 40;

    private KeySpellings() {}

    /** Those other than the key itself, which is as {@link KeyParser} gives it. */
    public static List<RowImage> others(TableDefinition table, RowImage key) {
        List<Column> columns = table.columns(Column.Kind.PARTITION_KEY);
        return combine(key.key().components(), i -> columns.get(i).type(), false).stream()
                .skip(1)
                .map(components -> new RowImage(PartitionKey.of(List.copyOf(components)), key.clustering(), Map.of()))
                .toList();
    }

    /** The value itself comes first. */
    private static List<@Nullable ByteString> of(CqlType type, @Nullable ByteString value, boolean isNested) {
        List<@Nullable ByteString> all = new ArrayList<>(Collections.singleton(value));
        if (value == null || value.isEmpty()) {
            return all;
        }
        if (type == NativeType.DECIMAL && value.buffer().getInt() == 0) {
            BigInteger digits = new BigInteger(value.array(), Integer.BYTES, value.size() - Integer.BYTES);
            for (int zeros = 1;
                    zeros <= MOST_ZEROS && digits.mod(BigInteger.TEN).signum() == 0;
                    zeros++) {
                digits = digits.divide(BigInteger.TEN);
                all.add(KeyParser.decimal(new BigDecimal(digits, -zeros)));
            }
        } else if (type == NativeType.FLOAT || type == NativeType.DOUBLE) {
            if (isNested && new BigInteger(value.array()).signum() == 0) {
                // Negative zero: the sign bit alone.
                byte[] bytes = new byte[value.size()];
                bytes[0] = Byte.MIN_VALUE;
                all.add(ByteString.wrap(bytes));
            }
        } else if (!(type instanceof NativeType)) {
            all.clear();
            for (List<@Nullable ByteString> parts :
                    combine(ValueParts.split(type, value), i -> ValueParts.typeAt(type, i), true)) {
                all.add(ValueParts.join(type, parts));
                for (int size = parts.size();
                        ValueParts.hasFields(type) && size > 1 && parts.get(size - 1) == null;
                        size--) {
                    all.add(ValueParts.join(type, parts.subList(0, size - 1)));
                }
            }
        }
        return all;
    }

    private static List<List<@Nullable ByteString>> combine(
            List<? extends @Nullable ByteString> parts, IntFunction<CqlType> types, boolean isNested) {
        List<List<@Nullable ByteString>> all = new ArrayList<>();
        all.add(new ArrayList<>(parts));
        for (int i = 0; i < parts.size(); i++) {
            List<@Nullable ByteString> spellings = of(types.apply(i), parts.get(i), isNested);
            int known = all.size();
            for (int next = known; next < Math.min(MOST, known * spellings.size()); next++) {
                List<@Nullable ByteString> other = new ArrayList<>(all.get(next % known));
                other.set(i, spellings.get(next / known));
                all.add(other);
            }
        }
        return all;
    }
}
