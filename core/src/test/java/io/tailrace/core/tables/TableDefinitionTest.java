package io.tailrace.core.tables;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Row;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.core.types.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TableDefinitionTest {
    private static final Column ID = new Column("id", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1);
    private static final Column RENAMED = new Column("key", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 5);
    private static final Column OLD = new Column("c", NativeType.INT, Column.Kind.REGULAR, -1, false, 2);
    private static final Column AGAIN = new Column("c", NativeType.BLOB, Column.Kind.REGULAR, -1, false, 4);
    private static final List<DroppedColumn> DROP = List.of(new DroppedColumn("c", NativeType.INT, false, 3000, 3));

    private static final List<TableDefinition> HISTORY = List.of(
            table(List.of(ID), List.of()),
            table(List.of(ID, OLD), List.of()),
            table(List.of(ID), DROP),
            table(List.of(ID, AGAIN), DROP),
            table(List.of(RENAMED, AGAIN), DROP));

    @Property(seed = "1", tries = 200)
    void definitionsInAnyOrderMergeToTheLatest(@ForAll long seed) {
        Random random = new Random(seed);
        List<TableDefinition> seen = new ArrayList<>(HISTORY.subList(0, 1 + random.nextInt(HISTORY.size())));
        TableDefinition latest = seen.get(seen.size() - 1);
        Collections.shuffle(seen, random);
        assertThat(seen.stream().reduce(TableDefinition::merge)).contains(latest);
    }

    @Test
    void aDropHidesCellsUpToItsTimeAlsoOnceTheColumnIsBack() {
        TableDefinition table = HISTORY.get(3);
        Row later = row(3001);
        assertThat(table.withoutDropped(row(3000)).isEmpty()).isTrue();
        assertThat(table.withoutDropped(later)).isEqualTo(later);
    }

    @Test
    void aCustomTypeIsNoObstacleOnceItsColumnIsExcluded() {
        TableDefinition table =
                table(List.of(ID, new Column("c", Values.type("'x.Y'"), Column.Kind.REGULAR, -1, false, 1)), List.of());
        assertThat(table.unsupported())
                .hasValueSatisfying(why -> assertThat(why).contains("'x.Y'", "column.exclude.list"));
        assertThat(table.excluding(Set.of("c")).unsupported()).isEmpty();
    }

    private static Row row(long timestamp) {
        return new Row(null, Deletion.NONE, Map.of("c", Cell.live(timestamp, ByteString.ofInt(1))));
    }

    private static TableDefinition table(List<Column> columns, List<DroppedColumn> dropped) {
        return new TableDefinition(new TableName("k", "t"), new UUID(1, 1), columns, dropped, Set.of(), 10, 1);
    }
}
