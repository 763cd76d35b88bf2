package io.tailrace.sink.postgres.settings;

import io.tailrace.sink.common.rows.SinkEvent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** What a table holds of its rows' past. */
public enum TableMode {
    MIRROR,
    SOFT_DELETE,
    HISTORY;

    static TableMode of(String label) {
        return valueOf(label.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The columns that the mode has besides the version. */
    public List<EventColumn> marks() {
        return switch (this) {
            case MIRROR -> List.of();
            case SOFT_DELETE -> List.of(EventColumn.DELETED);
            case HISTORY -> List.of(EventColumn.OPERATION, EventColumn.CAUSE, EventColumn.WRITE_TIME);
        };
    }

    /** Whether the event is written as a row. */
    public boolean stores(SinkEvent event) {
        return !event.isDelete() || this == HISTORY || (this == SOFT_DELETE && event.before() != null);
    }

    /** Whether the event deletes a row that is there, or marks it so. */
    public boolean deletes(SinkEvent event) {
        return event.isDelete() && this != HISTORY;
    }

    /** A row that is to stay when deleted needs the last event that has its values, as a tombstone has none. */
    public List<SinkEvent> select(List<SinkEvent> events) {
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
