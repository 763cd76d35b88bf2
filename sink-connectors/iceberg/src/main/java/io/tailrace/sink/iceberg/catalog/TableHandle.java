package io.tailrace.sink.iceberg.catalog;

import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** One table by its name, through drops and new tables of that name. Several threads may use it. */
public final class TableHandle {
    private final Warehouse warehouse;
    private final TableIdentifier name;
    private final LongSupplier clock;
    private final CommitTurns turns;
    private @Nullable TableOperations operations;

    public TableHandle(Warehouse warehouse, TableIdentifier name, LongSupplier clock, int tasks) {
        this.turns = new CommitTurns(tasks);
        this.warehouse = warehouse;
        this.name = name;
        this.clock = clock;
    }

    public TableIdentifier name() {
        return name;
    }

    /** The table as it is now; null if there is none. */
    public synchronized @Nullable StagedTable open() {
        TableOperations known = operations;
        TableMetadata metadata = known == null ? null : refreshed(known);
        if (known == null || metadata == null) {
            operations = null;
            known = warehouse.load(name);
            operations = known;
            metadata = known == null ? null : known.current();
        }
        return known == null || metadata == null ? null : new StagedTable(name, known, metadata, clock, turns);
    }

    /** A table that was dropped or made again, and a login that has run out, all fail here. Loading it anew tells which. */
    private static @Nullable TableMetadata refreshed(TableOperations known) {
        try {
            return known.refresh();
        } catch (RuntimeException e) {
            return null;
        }
    }

    /** After a failure. Only loading a table renews the storage login that a catalog has given with it. */
    public synchronized void forget() {
        operations = null;
    }

    public void create(Schema schema, Map<String, String> properties) {
        warehouse.create(name, schema, properties);
    }

    /** See {@link CommitTurns#take}. */
    public <T> T inTurn(Supplier<T> work) {
        return turns.take(work);
    }
}
