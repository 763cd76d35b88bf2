package io.tailrace.reconciler.output;

import static java.util.Comparator.comparingInt;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.types.UnknownFieldException;
import io.tailrace.events.ChangeWriter;
import io.tailrace.events.EncodedRecord;
import io.tailrace.events.RowEvent;
import io.tailrace.events.RowImage;
import io.tailrace.events.Withheld;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a row event within its limits. {@code max.event.bytes} bounds a row, and its topic takes two, so a row that was
 * published can always be updated and deleted. Where the topic takes less, {@code before} gives way.
 */
final class EventFitter {
    private final Function<RowEvent, EncodedRecord> writer;
    private final int maxRowBytes;
    private final int maxEventBytes;

    EventFitter(Function<RowEvent, EncodedRecord> writer, int maxRowBytes, int maxEventBytes) {
        this.writer = writer;
        this.maxRowBytes = maxRowBytes;
        this.maxEventBytes = maxEventBytes;
    }

    /** Null if the row after the event is too large, or holds what its types cannot. */
    @Nullable
    EncodedRecord encode(RowEvent event) {
        RowImage before = event.before();
        RowImage after = event.after();
        if (after != null && Withheld.anyIn(after.values().keySet())) {
            return null;
        }
        EncodedRecord whole = write(event, before);
        if (fitsAsRow(whole)) {
            return whole;
        }
        if (before == null || (after != null && !fitsAsRow(write(event, null)))) {
            return null;
        }
        // A value of a column that has come back with another type may not fit that type.
        Map<String, ByteString> kept = whole == null ? new HashMap<>() : new HashMap<>(before.values());
        EncodedRecord encoded = whole;
        while (encoded == null || encoded.size() > maxEventBytes) {
            dropLargest(kept, encoded == null ? 0 : encoded.size() - maxEventBytes);
            encoded = write(event, new RowImage(before.key(), before.clustering(), kept));
            if (kept.isEmpty()) {
                return encoded != null && encoded.size() <= maxEventBytes ? encoded : null;
            }
        }
        return encoded;
    }

    private boolean fitsAsRow(@Nullable EncodedRecord record) {
        return record != null && record.size() <= maxRowBytes;
    }

    private static void dropLargest(Map<String, ByteString> values, long bytes) {
        for (long left = bytes; left > 0 && !values.isEmpty(); ) {
            var largest =
                    Collections.max(values.entrySet(), Map.Entry.comparingByValue(comparingInt(ByteString::size)));
            left -= largest.getValue().size();
            values.remove(largest.getKey());
        }
    }

    private @Nullable EncodedRecord write(RowEvent event, @Nullable RowImage before) {
        try {
            return writer.apply(new RowEvent(before, event.after(), event.cause(), event.timestamp()));
        } catch (RuntimeException e) {
            if (ChangeWriter.isBadValue(e) || e instanceof UnknownFieldException) {
                return null;
            }
            throw e;
        }
    }
}
