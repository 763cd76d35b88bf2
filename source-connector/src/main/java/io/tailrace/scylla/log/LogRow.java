package io.tailrace.scylla.log;

import static java.util.Objects.requireNonNull;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.Column;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One row of a log table. Its columns go by their names there, hold CQL's own bytes, and are absent where null.
 *
 * @param arrival the second in which it was written, where that is known to differ from its timestamp
 */
public record LogRow(
        Map<String, ByteString> columns, @Nullable Long arrival) {
    public static final String PREFIX = "cdc$";
    public static final String STREAM = PREFIX + "stream_id";
    public static final String TIME = PREFIX + "time";
    public static final String OPERATION = PREFIX + "operation";

    private static final long TICKS_BEFORE_1970 = 0x01B21DD213814000L;
    private static final int TICKS_PER_MICRO = 10;

    public LogRow(Map<String, ByteString> columns) {
        this(columns, null);
    }

    public LogRow arrivedAt(long second) {
        return new LogRow(columns, second);
    }

    /** What it writes. A TTL runs from the write's arrival, for which its timestamp usually stands. */
    public CellFactory cells() {
        return arrival == null || ttl() == 0
                ? CellFactory.writtenAt(timestamp(), ttl())
                : new CellFactory(timestamp(), ttl(), arrival + ttl());
    }

    public ByteString stream() {
        return required(STREAM);
    }

    /** It tells one write from another, and holds the timestamp. */
    public UUID time() {
        ByteBuffer in = required(TIME).buffer();
        return new UUID(in.getLong(), in.getLong());
    }

    /** The write's timestamp, in microseconds. */
    public long timestamp() {
        return Math.floorDiv(time().timestamp() - TICKS_BEFORE_1970, TICKS_PER_MICRO);
    }

    /** The same, rounded down to milliseconds. */
    public long millis() {
        return Math.floorDiv(timestamp(), 1000);
    }

    /** Its place among the rows of its write. */
    public int sequence() {
        return required(PREFIX + "batch_seq_no").buffer().getInt();
    }

    /** Whether the next row holds the other bound of a range. */
    public boolean opensRange() {
        return operation() == Operation.RANGE_START_INCLUSIVE || operation() == Operation.RANGE_START_EXCLUSIVE;
    }

    Operation operation() {
        ByteString code = columns.get(OPERATION);
        return code == null || code.isEmpty() ? Operation.UNKNOWN : Operation.of(code.array()[0]);
    }

    /** Of the live cells and the marker, in seconds; 0 if they do not expire. */
    public int ttl() {
        ByteString ttl = columns.get(PREFIX + "ttl");
        return ttl == null ? 0 : Math.toIntExact(ttl.buffer().getLong());
    }

    @Nullable
    ByteString value(Column column) {
        return columns.get(column.name());
    }

    boolean isDeleted(Column column) {
        ByteString flag = columns.get(PREFIX + "deleted_" + column.name());
        return flag != null && !flag.isEmpty() && flag.array()[0] != 0;
    }

    @Nullable
    ByteString deletedElements(Column column) {
        return columns.get(PREFIX + "deleted_elements_" + column.name());
    }

    private ByteString required(String name) {
        return requireNonNull(columns.get(name), name);
    }

    /** Where it lies, and none of its values. */
    @Override
    public String toString() {
        return stream() + "/" + time() + "/" + sequence();
    }
}
