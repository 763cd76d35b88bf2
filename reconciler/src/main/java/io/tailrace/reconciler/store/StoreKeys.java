package io.tailrace.reconciler.store;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.bytes.VarInts;
import io.tailrace.core.tables.TableName;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * The layout of the store's keys, under the version in {@link StoreMeta}.
 *
 * <pre>
 * META
 * TABLE   slot
 * DATA    slot  partition key  STATIC_ROW
 *                              ROW     clustering sort key
 *                              RANGES  the sort key at which the page ends
 *                              HEAD
 * EXPIRY  slot  second  the rest of the data key
 * PURGE   the same
 * WAITING data key
 * UNFIT   data key
 * HELD_COUNT  slot
 * PROGRESS, REFILL, SHED, DENIAL  table name
 * SWEEP   the start of the data keys of a table or a partition
 * REPORT  table name  node
 * SEEDING table name
 * STRAY   table name  record key
 *  INPUT   topic
 * ALL_MET
 * </pre>
 */
@SuppressWarnings("EnumOrdinal")
public // The order of Kind is part of the format.
final class StoreKeys {
    public static final ByteString META = area(0);
    public static final ByteString TABLES = area(1);
    private static final ByteString DATA = area(2);
    /** These two are of format 1, which had one queue for all tables: a second, then a data key. */
    public static final ByteString SHARED_EXPIRIES = area(3);

    public static final ByteString SHARED_PURGES = area(4);
    public static final ByteString SWEEPS = area(5);
    public static final ByteString REPORTS = area(6);
    public static final ByteString SEEDINGS = area(7);
    public static final ByteString INPUTS = area(8);

    /** Present once the task has met every table that the control topic named when its state was new. */
    public static final ByteString ALL_MET = area(9);

    public static final ByteString EXPIRIES = area(10);
    public static final ByteString PURGES = area(11);
    public static final ByteString PROGRESS = area(12);
    public static final ByteString WAITING = area(13);
    public static final ByteString UNFIT = area(14);
    public static final ByteString HELD_COUNTS = area(15);
    public static final ByteString SHED = area(16);
    public static final ByteString REFILLS = area(17);
    public static final ByteString STRAYS = area(18);
    public static final ByteString DENIALS = area(19);

    /** Sorts after every sort key and every position between two. */
    public static final ByteString BEYOND = ByteString.wrap(new byte[] {-1, -1});

    /** Sorts after every host id. */
    public static final ByteString BEYOND_UUID = ByteString.wrap(HexFormat.of().parseHex("ff".repeat(17)));

    /** What a partition holds. The order is stored. */
    public enum Kind {
        STATIC_ROW,
        ROW,
        RANGES,
        HEAD
    }

    /** A data key, taken apart. */
    public record Location(int slot, ByteString partitionKey, Kind kind, ByteString position) {}

    private StoreKeys() {}

    private static ByteString area(int tag) {
        return ByteString.wrap(new byte[] {(byte) tag});
    }

    public static ByteString table(int slot) {
        return join(TABLES, ByteString.ofInt(slot));
    }

    public static ByteString about(ByteString area, TableName table) {
        ByteSink out = new ByteSink().put(area);
        VarInts.writeBytes(out, ByteString.utf8(table.toString()));
        return out.toByteString();
    }

    public static ByteString dataOf(int slot) {
        return join(DATA, ByteString.ofInt(slot));
    }

    public static int slotOf(ByteString dataKey) {
        return dataKey.buffer().getInt(DATA.size());
    }

    /** Whether the start of some data keys is that of a whole table, not of a partition. */
    public static boolean isTable(ByteString prefix) {
        return prefix.size() == DATA.size() + Integer.BYTES;
    }

    public static ByteString partition(int slot, ByteString partitionKey) {
        ByteSink out = new ByteSink().put(DATA).putFixed(slot, Integer.BYTES);
        VarInts.writeBytes(out, partitionKey);
        return out.toByteString();
    }

    public static ByteString within(ByteString partition, Kind kind, ByteString position) {
        return new ByteSink().put(partition).put(kind.ordinal()).put(position).toByteString();
    }

    public static Location locate(ByteString dataKey) {
        ByteBuffer in = dataKey.buffer().position(DATA.size());
        return new Location(
                in.getInt(), VarInts.readBytes(in), Kind.values()[in.get()], ByteString.read(in, in.remaining()));
    }

    public static ByteString join(ByteString first, ByteString second) {
        return new ByteSink().put(first).put(second).toByteString();
    }

    public static ByteString tail(ByteString key, int skipped) {
        return ByteString.wrap(Arrays.copyOfRange(key.array(), skipped, key.size()));
    }

    /** The lowest key after this one. */
    public static ByteString next(ByteString key) {
        return new ByteSink().put(key).put(0).toByteString();
    }

    /** A key after all that start with an area, a table or a partition. What follows those never starts so high. */
    public static ByteString endOf(ByteString prefix) {
        return join(prefix, BEYOND);
    }
}
