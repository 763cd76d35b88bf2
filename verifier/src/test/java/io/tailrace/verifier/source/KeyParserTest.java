package io.tailrace.verifier.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.SortKey;
import io.tailrace.core.types.ValueParts;
import io.tailrace.events.RowImage;
import io.tailrace.registry.SchemaRegistry;
import io.tailrace.verifier.sinks.SinkEvents;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyParserTest {
    private static final List<NativeType> SCALARS = Stream.of(NativeType.values())
            .filter(type -> !Set.of(NativeType.EMPTY, NativeType.COUNTER, NativeType.DURATION)
                    .contains(type))
            .toList();

    private static final SchemaRegistry EMPTY_REGISTRY = new SchemaRegistry() {
        @Override
        public int register(String subject, Schema schema) {
            throw new AssertionError("the verifier must not change the registry");
        }

        @Override
        public Schema schema(int id) {
            throw new AssertionError("it has no schemas");
        }

        @Override
        public List<Integer> versions(String subject) {
            return List.of();
        }
    };

    private final Random random = new Random(7);
    private int userTypes;

    private static TableDefinition table(CqlType partition, CqlType clustering) {
        return new TableDefinition(
                new TableName("k", "t"),
                new UUID(1, 1),
                List.of(
                        new Column("p", partition, Column.Kind.PARTITION_KEY, 0, false, 1),
                        new Column("c", clustering, Column.Kind.CLUSTERING, 0, false, 1),
                        new Column("s", NativeType.INT, Column.Kind.STATIC, -1, false, 1)),
                List.of(),
                Set.of(),
                0,
                1);
    }

    @Test
    void anyKeyComesBackFromTheSinksSpelling() {
        for (int round = 0; round < 400; round++) {
            CqlType partition = type(2);
            CqlType clustering = type(2);
            TableDefinition table = table(partition, clustering);
            RowImage key = new RowImage(
                    PartitionKey.of(List.of(value(partition))),
                    round % 10 == 0 ? null : List.of(value(clustering)),
                    Map.of());

            List<String> parts = new SinkEvents(EMPTY_REGISTRY, "cdc-rows.k.t", table)
                    .absent(key)
                    .keyParts();

            RowImage parsed = KeyParser.parse(table, parts);
            assertThat(parsed.key()).as("%s", parts).isEqualTo(key.key());
            assertThat(position(clustering, parsed)).as("%s", parts).isEqualTo(position(clustering, key));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "INT,seven",
        "INT,99999999999",
        "TEXT,''",
        "ASCII,é",
        "INET,example.com",
        "INET,1:2",
        "DATE,2024-13-01",
        "TIMEUUID,123e4567-e89b-42d3-a456-426614174000",
        "BOOLEAN,yes",
        "BLOB,*",
        "TIMESTAMP,+1000000000-01-01T00:00:00Z"
    })
    void refusesWhatNoRowCanHaveAsItsKey(NativeType type, String text) {
        assertThatThrownBy(() -> KeyParser.parse(table(type, NativeType.INT), List.of(text, "1")))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "decimal|1000|1.00E+3 1.0E+3 1E+3",
                "decimal|-20|-2E+1",
                "decimal|1001|''",
                "decimal|10.0|''",
                "tuple|[1.5,null]|[1.5]",
                "tuple|[0,10]|[\"-0.0\",10] [0,1E+1] [\"-0.0\",1E+1]",
                "tuple|[0,null]|[0] [\"-0.0\",null] [\"-0.0\"]",
                "tuple|[null,1]|''"
            })
    void findsThePartitionKeysThatASinkSpellsAlike(String type, String text, String others) {
        CqlType tuple = new CqlType.Tuple(List.of(NativeType.DOUBLE, NativeType.DECIMAL));
        TableDefinition table = table(type.equals("tuple") ? tuple : NativeType.DECIMAL, NativeType.DECIMAL);

        assertThat(KeySpellings.others(table, KeyParser.parse(table, List.of(text, "1000"))))
                .containsExactlyInAnyOrderElementsOf(Stream.of(others.split(" ", -1))
                        .filter(other -> !other.isEmpty())
                        .map(other -> KeyParser.parse(table, List.of(other, "1000")))
                        .toList());
    }

    @Test
    void theSpellingsOfAKeyAreBounded() {
        TableDefinition table = table(new CqlType.ListOf(NativeType.DECIMAL, true), NativeType.INT);

        assertThat(KeySpellings.others(table, KeyParser.parse(table, List.of("[" + "0,".repeat(50) + "0]", "1"))))
                .hasSize(255)
                .doesNotHaveDuplicates();
    }

    @Test
    void readsPostgresSpellings() {
        TableDefinition table = table(NativeType.INET, new CqlType.MapOf(NativeType.INT, NativeType.INT, true));

        assertThat(KeyParser.parse(table, List.of("::ffff:192.0.2.1", "{\"2\": 1, \"-10\": 1}")))
                .isEqualTo(KeyParser.parse(table, List.of("::ffff:c000:201", "{\"-10\":1,\"2\":1}")));
    }

    /** Cassandra finds a partition by its bytes, and a row by its place in the order. */
    private static ByteString position(CqlType type, RowImage row) {
        return row.clustering() == null
                ? null
                : SortKey.of(type, row.clustering().get(0));
    }

    private CqlType type(int depth) {
        return switch (depth == 0 ? 9 : random.nextInt(10)) {
            case 0 -> new CqlType.ListOf(type(depth - 1), true);
            case 1 -> new CqlType.MapOf(type(depth - 1), type(depth - 1), true);
            case 2 -> new CqlType.Tuple(List.of(type(depth - 1), type(depth - 1)));
            case 3 ->
                new CqlType.UserType(
                        "u" + userTypes++, List.of("b", "a"), List.of(type(depth - 1), type(depth - 1)), true);
            default -> SCALARS.get(random.nextInt(SCALARS.size()));
        };
    }

    private ByteString value(CqlType type) {
        if (!(type instanceof NativeType scalar)) {
            return ValueParts.join(
                    type,
                    type.parts().stream()
                            .map(part -> ValueParts.hasFields(type) && random.nextInt(4) == 0 ? null : value(part))
                            .toList());
        }
        return switch (scalar) {
            case TEXT ->
                ByteString.utf8(
                        List.of("null", "a:b", "\"größe\" 🙂", "7", "{}").get(random.nextInt(5)));
            case ASCII -> ByteString.utf8("x" + random.nextInt());
            case BOOLEAN -> ByteString.wrap(new byte[] {(byte) random.nextInt(2)});
            case TINYINT -> bytes(1);
            case SMALLINT -> bytes(2);
            case INT, DATE -> bytes(4);
            case FLOAT -> ByteString.ofInt(Float.floatToIntBits(Float.intBitsToFloat(random.nextInt())));
            case DOUBLE -> ByteString.ofLong(Double.doubleToLongBits(Double.longBitsToDouble(random.nextLong())));
            case TIME -> ByteString.ofLong(random.nextLong(86_400_000_000_000L));
            case VARINT -> ByteString.wrap(new BigInteger(bytes(12).array()).toByteArray());
            case DECIMAL ->
                new ByteSink()
                        .putFixed(random.nextInt(-5, 30), 4)
                        .put(value(NativeType.VARINT))
                        .toByteString();
            case INET -> bytes(random.nextBoolean() ? 4 : 16);
            case UUID, TIMEUUID -> {
                ByteString uuid = bytes(16);
                uuid.array()[6] = 0x11;
                yield uuid;
            }
            default -> bytes(8);
        };
    }

    private ByteString bytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return ByteString.wrap(bytes);
    }
}
