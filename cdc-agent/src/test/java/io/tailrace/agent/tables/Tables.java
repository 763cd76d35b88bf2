package io.tailrace.agent.tables;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import io.tailrace.cql.Truncation;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Tables and their captures, for tests without a node. */
public final class Tables {
    public static final TableCapture.Stage DONE = new TableCapture.Done(List.of());

    private Tables() {}

    /** {@code ks.NAME (k int PRIMARY KEY)} */
    public static TableDefinition definition(String name, int id) {
        Column key = new Column("k", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1);
        return new TableDefinition(
                new TableName("ks", name), new UUID(0xCA55, id), List.of(key), List.of(), Set.of(), 0, 1);
    }

    public static void put(CaptureStore captures, TableDefinition table, long generation, TableCapture.Stage stage)
            throws IOException {
        put(captures, table, generation, stage, Truncation.NEVER);
    }

    public static void put(
            CaptureStore captures,
            TableDefinition table,
            long generation,
            TableCapture.Stage stage,
            Truncation truncation)
            throws IOException {
        var capture = new TableCapture(
                table.id(), generation, truncation, new TableCapture.AlteredAt(1, 1), Concealment.NONE, stage, false);
        captures.update(all -> all.put(table.name(), capture));
    }
}
