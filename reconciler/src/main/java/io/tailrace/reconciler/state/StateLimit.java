package io.tailrace.reconciler.state;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Row;
import io.tailrace.core.tables.TableName;
import io.tailrace.events.Withheld;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import io.tailrace.reconciler.store.StoredTable;
import io.tailrace.reconciler.store.TableValues;

/**
 * Keeps each stored value within what the changelog takes: a larger one would stop every table. A row that outgrows the
 * limit gives up its largest columns, and is {@link Withheld} until they are written again.
 */
public final class StateLimit {
    private static final int LEAST_BYTES = 1 << 20;
    private static final int MOST_BYTES = 3 << 29;

    /** For each table that has given up values, the limit at that time. */
    private final TableValues<Integer> shedUnder;

    private final TaskClock clock;
    private final int bytes;

    public StateLimit(Store store, TaskClock clock, int bytes) {
        this.shedUnder = TableValues.ofInts(store, StoreKeys.SHED);
        this.clock = clock;
        this.bytes = bytes;
    }

    /** State holds a timestamp for each cell, and at times the image last emitted too. */
    public static int bytesFor(int maxEventBytes) {
        return (int) Math.min(MOST_BYTES, Math.max(LEAST_BYTES, 4L * maxEventBytes));
    }

    /** By how much a row's value is too large. */
    public int excess(ByteString dataKey, byte[] value) {
        return dataKey.size() + value.length - bytes;
    }

    /** Static values are stored with each row, and must leave it room. */
    public int excessOfHead(byte[] value) {
        return value.length - bytes / 2;
    }

    public Row shed(StoredTable table, Row row, int excess) {
        shedUnder.put(table.name(), bytes);
        return Withheld.shed(row, excess, clock.wallSecond());
    }

    /** Whether the table gave up values under a lower limit, so that a resync may bring them back. It says so once. */
    public boolean takeRaised(TableName table) {
        boolean isRaised = shedUnder.get(table) > 0 && shedUnder.get(table) < bytes;
        if (isRaised) {
            forget(table);
        }
        return isRaised;
    }

    public void forget(TableName table) {
        shedUnder.remove(table);
    }
}
