package io.tailrace.core.merge;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.CqlType;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Rows over so few timestamps, seconds and values that ties are the rule. */
final class RandomRows {
    static final CqlType DECIMALS = new CqlType.MapOf(NativeType.DECIMAL, NativeType.INT, false);

    private final Random random;

    RandomRows(long seed) {
        random = new Random(seed);
    }

    Row row() {
        Map<String, ColumnData> columns = new HashMap<>();
        if (random.nextBoolean()) {
            columns.put("cell", cell());
        }
        if (random.nextBoolean()) {
            columns.put("map", elements());
        }
        if (random.nextBoolean()) {
            columns.put("counter", counter());
        }
        Cell marker = cell().conceal();
        return new Row(marker.isTombstone() ? null : marker, deletion(), columns).merge(Row.EMPTY);
    }

    Deletion deletion() {
        return random.nextInt(3) == 0 ? new Deletion(timestamp(), second()) : Deletion.NONE;
    }

    private Cell cell() {
        ByteString value = ByteString.ofInt(random.nextInt(3) - 1);
        return switch (random.nextInt(3)) {
            case 0 -> Cell.live(timestamp(), value);
            case 1 -> new Cell(timestamp(), 1 + random.nextInt(2), second(), value);
            default -> Cell.tombstone(timestamp(), second());
        };
    }

    private Elements elements() {
        List<Elements.Element> elements = new ArrayList<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            elements.add(
                    new Elements.Element(Values.decimal(List.of("1", "1.0", "2").get(random.nextInt(3))), cell()));
        }
        return Elements.of(DECIMALS, deletion(), elements);
    }

    /** A shard's timestamp grows with its clock, as it does unless increments race a deletion. */
    private Counter counter() {
        if (random.nextInt(5) == 0) {
            return new Counter(Cell.tombstone(timestamp(), second()), List.of());
        }
        long clock = timestamp();
        return new Counter(
                null, List.of(new Counter.Shard(ByteString.ofInt(random.nextInt(2)), clock, random.nextInt(3), clock)));
    }

    private long timestamp() {
        return random.nextInt(4) - 1L;
    }

    private long second() {
        return 100L + random.nextInt(2);
    }
}
