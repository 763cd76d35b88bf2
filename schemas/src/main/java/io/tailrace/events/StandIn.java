package io.tailrace.events;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.merge.Cell;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Deletion;
import io.tailrace.core.merge.Row;
import io.tailrace.core.merge.RowBytes;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * What a source sends for a change that it parks: the change without the columns that are at fault, and their
 * {@link Withheld} marks in a header. So no later change overtakes the parked one unnoticed.
 *
 * @param marks a version byte, then the marks of the row and of the static cells as {@link RowBytes}
 */
@SuppressWarnings("ArrayRecordComponent") // It goes straight to Kafka, and is never compared.
public record StandIn(EncodedRecord event, byte[] marks) {
    private static final String HEADER = "withheld";
    private static final int VERSION = 1;

    /** For a change of this size, which is too large. Null if it holds no values, or is too large even without them. */
    public static @Nullable StandIn of(
            Change change, Function<Change, EncodedRecord> writer, int size, int maxBytes, long nowMillis) {
        if (!(change instanceof Change.RowChange write)) {
            return null;
        }
        // Only whole columns go, so twice the excess is mostly enough, whatever the encodings add.
        long some = 2L * (size - maxBytes);
        for (long[] bytes : new long[][] {{some, 0}, {0, some}, {Long.MAX_VALUE, Long.MAX_VALUE}}) {
            Row row = Withheld.shed(write.row(), bytes[0], nowMillis / 1000);
            Row statics = Withheld.shed(write.statics(), bytes[1], nowMillis / 1000);
            StandIn standIn = encode(write, row, statics, writer);
            if (standIn.size() <= maxBytes) {
                return standIn;
            }
        }
        return null;
    }

    /** For a change with values that do not fit their columns' types. Null if its key is one of them. */
    public static @Nullable StandIn ofMisfit(
            Change change, Function<Change, EncodedRecord> writer, int maxBytes, long nowMillis) {
        if (!(change instanceof Change.RowChange write) || !fits(with(write, Row.EMPTY, Row.EMPTY), writer)) {
            return null;
        }
        Row row = Withheld.unless(write.row(), one -> fits(with(write, one, Row.EMPTY), writer), nowMillis / 1000);
        Row statics =
                Withheld.unless(write.statics(), one -> fits(with(write, Row.EMPTY, one), writer), nowMillis / 1000);
        StandIn standIn = encode(write, row, statics, writer);
        return standIn.size() <= maxBytes
                ? standIn
                : of(with(write, row, statics), writer, standIn.size(), maxBytes, nowMillis);
    }

    private static boolean fits(Change change, Function<Change, EncodedRecord> writer) {
        try {
            var unused = writer.apply(change);
            return true;
        } catch (RuntimeException e) {
            if (ChangeWriter.isBadValue(e)) {
                return false;
            }
            throw e;
        }
    }

    private static Change with(Change.RowChange write, Row row, Row statics) {
        return new Change.RowChange(write.key(), write.clustering(), row, statics);
    }

    private static StandIn encode(
            Change.RowChange write, Row row, Row statics, Function<Change, EncodedRecord> writer) {
        ByteSink marks = new ByteSink().put(VERSION);
        RowBytes.write(marks, marks(row));
        RowBytes.write(marks, marks(statics));
        return new StandIn(writer.apply(with(write, values(row), values(statics))), marks.toArray());
    }

    private int size() {
        return event.size() + marks.length;
    }

    public ProducerRecord<byte[], byte[]> record(String topic, int partition) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, partition, event.key(), event.value());
        record.headers().add(HEADER, marks);
        return record;
    }

    /** Null in the record of an ordinary change. */
    public static byte @Nullable [] marksIn(Headers headers) {
        Header header = headers.lastHeader(HEADER);
        return header == null ? null : header.value();
    }

    /** Puts the marks into the change. Throws a {@link RuntimeException} if the bytes are none. */
    public static ChangeEvent restore(ChangeEvent event, byte @Nullable [] marks) {
        if (marks == null || !(event.change() instanceof Change.RowChange write)) {
            return event;
        }
        ByteBuffer in = ByteBuffer.wrap(marks);
        int version = in.get();
        if (version != VERSION) {
            throw new IllegalArgumentException(
                    "its header " + HEADER + " has version " + version + ", and this release reads " + VERSION);
        }
        Change marked = with(
                write,
                write.row().merge(marks(RowBytes.read(in))),
                write.statics().merge(marks(RowBytes.read(in))));
        return new ChangeEvent(event.table(), marked, event.generation(), event.snapshot(), event.publishedAt());
    }

    private static Row values(Row row) {
        return row.mapColumns((name, data) -> Withheld.isMark(name) ? null : data);
    }

    private static Row marks(Row row) {
        return new Row(null, Deletion.NONE, row.columns())
                .mapColumns((name, data) -> Withheld.isMark(name) && data instanceof Cell ? data : null);
    }
}
