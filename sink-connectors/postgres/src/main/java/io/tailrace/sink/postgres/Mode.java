package io.tailrace.sink.postgres;

import io.tailrace.sink.common.rows.SinkEvent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** What a table holds of its rows' past. */
enum Mode {
    MIRROR,
    SOFT_DELETE,
    HISTORY;

    static Mode of(String label) {
        return valueOf(label.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The columns that the mode has besides the version. */
    List<Mark> marks() {
        return switch (this) {
            case MIRROR -> List.of();
            case SOFT_DELETE -> List.of(Mark.DELETED);
            case HISTORY -> List.of(Mark.OPERATION, Mark.CAUSE, Mark.WRITE_TIME);
        };
    }

    /** Whether the event is written as a row. */
    boolean stores(SinkEvent event) {
        return !event.isDelete() || this == HISTORY || (this == SOFT_DELETE && event.before() != null);
    }

    /** Whether the event deletes a row that is there, or marks it so. */
    boolean deletes(SinkEvent event) {
        return event.isDelete() && this != HISTORY;
    }

    /** A row that is to stay when deleted needs the last event that has its values, as a tombstone has none. */
    List<SinkEvent> select(List<SinkEvent> events) {
        if (this != SOFT_DELETE) {
            return events;
        }
        Map<String, SinkEvent> withValues = new LinkedHashMap<>();
        Map<String, SinkEvent> newest = new LinkedHashMap<>();
        for (SinkEvent event : events) {
            newest.merge(event.identity(), event, SinkEvent::orNewer);
            if (stores(event)) {
                withValues.merge(event.identity(), event, SinkEvent::orNewer);
            }
        }
        return Stream.concat(
                        withValues.values().stream(), newest.values().stream().filter(event -> !stores(event)))
                .toList();
    }
}
