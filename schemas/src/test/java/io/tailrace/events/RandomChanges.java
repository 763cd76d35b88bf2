package io.tailrace.events;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.ColumnData;
import io.tailrace.core.merge.Counter;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Elements;
import io.tailrace.core.merge.PartitionKey;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.ValueParts;
import io.tailrace.events.encoding.CqlValueReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** A random table, and changes to it with values in every spelling that Cassandra accepts. */
public final class RandomChanges {
    private static final List<String> NAMES =
            List.of("a-b", "a_u002db", "größe", "2fa", "_range_start", "value", "Value", "🙂", "key", "element");
    private static final List<NativeType> SCALARS = Stream.of(NativeType.values())
            .filter(type -> type != NativeType.EMPTY && type != NativeType.COUNTER)
            .toList();

    private final Random random;
    private int userTypes;
    public final TableDefinition table;

    public RandomChanges(long seed) {
        random = new Random(seed);
        List<Column> columns = new ArrayList<>();
        List<String> names = new ArrayList<>(NAMES);
        Collections.shuffle(names, random);
        for (Column.Kind kind : Column.Kind.values()) {
            boolean key = kind == Column.Kind.PARTITION_KEY || kind == Column.Kind.CLUSTERING;
            for (int i = 0, count = 1 + random.nextInt(2); i < count; i++) {
                CqlType type =
                        !key && random.nextInt(8) == 0 ? NativeType.COUNTER : type(2, key || random.nextBoolean());
                columns.add(new Column(
                        names.remove(0),
                        type,
                        kind,
                        key ? i : -1,
                        kind == Column.Kind.CLUSTERING && random.nextBoolean(),
                        7));
            }
        }
        table = new TableDefinition(new TableName("1ks", "T"), new UUID(1, 2), columns, List.of(), Set.of(), 10, 1);
    }

    public Change change() {
        PartitionKey key = PartitionKey.of(values(Column.Kind.PARTITION_KEY));
        return switch (random.nextInt(6)) {
            case 0 -> new Change.PartitionDeletion(key, deletion());
            case 1 -> new Change.RangeDeletion(key, bound(), bound(), deletion());
            case 2 ->
                new Change.RowChange(key, null, Row.EMPTY, new Row(null, Deletion.NONE, cells(Column.Kind.STATIC)));
            default ->
                new Change.RowChange(
                        key,
                        values(Column.Kind.CLUSTERING),
                        new Row(
                                random.nextBoolean() ? null : liveCell(ByteString.EMPTY),
                                random.nextBoolean() ? Deletion.NONE : deletion(),
                                cells(Column.Kind.REGULAR)),
                        new Row(null, Deletion.NONE, cells(Column.Kind.STATIC)));
        };
    }

    private CqlType type(int depth, boolean frozen) {
        return switch (depth == 0 ? 9 : random.nextInt(10)) {
            case 0 -> new CqlType.ListOf(type(depth - 1, true), frozen);
            case 1 -> new CqlType.SetOf(type(depth - 1, true), frozen);
            case 2 ->
                new CqlType.MapOf(
                        random.nextBoolean() ? NativeType.TEXT : type(depth - 1, true), type(depth - 1, true), frozen);
            case 3 -> new CqlType.Tuple(List.of(type(depth - 1, true), type(depth - 1, true)));
            case 4 ->
                new CqlType.UserType(
                        "u\"" + userTypes++,
                        List.of("first name", "value"),
                        List.of(type(depth - 1, true), type(depth - 1, true)),
                        frozen);
            case 5 -> new CqlType.VectorOf(type(0, true), 2);
            default -> SCALARS.get(random.nextInt(SCALARS.size()));
        };
    }

    private Map<String, ColumnData> cells(Column.Kind kind) {
        Map<String, ColumnData> cells = new HashMap<>();
        table.columns(kind).stream()
                .filter(column -> random.nextInt(4) > 0)
                .forEach(column -> cells.put(column.name(), data(column.type())));
        return cells;
    }

    private ColumnData data(CqlType type) {
        if (type == NativeType.COUNTER) {
            return random.nextBoolean()
                    ? Counter.of(tombstone())
                    : new Counter(
                            null,
                            List.of(new Counter.Shard(
                                    bytes(16), random.nextLong(), random.nextLong(), random.nextLong())));
        }
        if (!type.isMultiCell()) {
            return cell(value(type));
        }
        List<Elements.Element> elements = new ArrayList<>();
        for (int i = random.nextInt(3) - 1; i >= 0; i--) {
            ByteString path = type instanceof CqlType.UserType
                    ? ByteString.wrap(new byte[] {0, (byte) i})
                    : value(type.pathType());
            CqlType held = type.parts()
                    .get(type instanceof CqlType.UserType ? i : type.parts().size() - 1);
            elements.add(
                    new Elements.Element(path, cell(type instanceof CqlType.SetOf ? ByteString.EMPTY : value(held))));
        }
        return Elements.of(type, elements.isEmpty() || random.nextBoolean() ? deletion() : Deletion.NONE, elements);
    }

    private Cell cell(ByteString value) {
        return random.nextInt(4) == 0 ? tombstone() : liveCell(value);
    }

    private Cell liveCell(ByteString value) {
        return random.nextBoolean()
                ? Cell.live(random.nextLong(), value)
                : new Cell(random.nextLong(), 1 + random.nextInt(99), second(), value);
    }

    private Cell tombstone() {
        return Cell.tombstone(random.nextLong(), second());
    }

    private Deletion deletion() {
        return new Deletion(random.nextLong(), second());
    }

    private long second() {
        return Integer.toUnsignedLong(random.nextInt());
    }

    private Change.Bound bound() {
        List<ByteString> all = values(Column.Kind.CLUSTERING);
        return new Change.Bound(all.subList(0, random.nextInt(all.size() + 1)), random.nextBoolean());
    }

    private List<ByteString> values(Column.Kind kind) {
        return table.columns(kind).stream().map(column -> value(column.type())).toList();
    }

    private ByteString value(CqlType type) {
        return random.nextInt(10) == 0 ? ByteString.EMPTY : filled(type);
    }

    private ByteString filled(CqlType type) {
        if (type instanceof NativeType scalar) {
            return scalar(scalar);
        }
        if (type instanceof CqlType.VectorOf vector) {
            return ValueParts.join(type, List.of(filled(vector.element()), filled(vector.element())));
        }
        List<ByteString> parts = new ArrayList<>();
        int count = ValueParts.hasFields(type)
                ? 1 + random.nextInt(2)
                : random.nextInt(3) * type.parts().size();
        for (int i = 0; i < count; i++) {
            parts.add(ValueParts.hasFields(type) && random.nextInt(4) == 0 ? null : value(ValueParts.typeAt(type, i)));
        }
        return ValueParts.join(type, parts);
    }

    private ByteString scalar(NativeType type) {
        return switch (type) {
            case ASCII, TEXT -> ByteString.utf8("\0text" + random.nextInt(9));
            case TINYINT -> bytes(1);
            case SMALLINT -> bytes(2);
            case DATE -> bytes(4);
            case TIME -> ByteString.ofLong(random.nextInt(Integer.MAX_VALUE));
            case INET -> bytes(random.nextBoolean() ? 4 : 16);
            case DECIMAL -> bytes(5 + random.nextInt(3));
            case BLOB, VARINT -> bytes(1 + random.nextInt(9));
            case DURATION ->
                random.nextBoolean()
                        ? CqlValueReader.duration(random.nextInt(), random.nextInt(), random.nextLong())
                        : ByteString.wrap(new byte[] {-128, 2, 0, 0});
            default -> bytes(type.fixedLength());
        };
    }

    /** Many zero bytes, for runs of zeros in addresses and needless ones in numbers. */
    private ByteString bytes(int size) {
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) {
            bytes[i] = (byte) (random.nextInt(3) == 0 ? random.nextInt() : 0);
        }
        return ByteString.wrap(bytes);
    }
}
