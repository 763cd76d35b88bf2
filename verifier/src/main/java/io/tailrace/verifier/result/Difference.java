package io.tailrace.verifier.result;

import com.fasterxml.jackson.annotation.JsonValue;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.RowComparison;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a sink's row is wrong.
 *
 * @param columns those that differ, if the kind is {@code DIFFERENT}
 * @param note what else is known of it, in sentences, or nothing
 */
public record Difference(Kind kind, List<String> columns, String note) {
    public enum Kind {
        MISSING,
        EXTRA,
        DIFFERENT;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Null if the sink holds what the event says: its row, or for a delete none. */
    public static @Nullable Difference between(SinkEvent wanted, RowComparison held) {
        if (wanted.isDelete()) {
            return held.addresses().isEmpty() ? null : new Difference(Kind.EXTRA, List.of(), "");
        }
        if (!held.isWhole()) {
            return new Difference(
                    Kind.MISSING, List.of(), held.unfit() == null ? "" : "The sink cannot hold it: " + held.unfit());
        }
        return held.differing().isEmpty() ? null : new Difference(Kind.DIFFERENT, held.differing(), "");
    }

    /** Whether something of the other is wrong here too. */
    public boolean overlaps(Difference other) {
        return kind == other.kind && (kind != Kind.DIFFERENT || !Collections.disjoint(columns, other.columns));
    }

    public Difference orNote(String other) {
        return note.isEmpty() ? new Difference(kind, columns, other) : this;
    }
}
