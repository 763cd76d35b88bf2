package io.tailrace.sink.postgres.migration;

import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.postgres.catalog.KeySpelling;
import io.tailrace.sink.postgres.settings.TableMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.kafka.connect.data.Field;

/** Events of one shape, and what they ask of their table. */
public record TableRequirement(RowShape shape, Set<Extra> extras, List<SinkEvent> events) {
    /** What few rows need, and so a table gains only when the first of them comes. */
    public enum Extra {
        NULL_IN_KEY,
        SPELLING,
        OVERFLOW
    }

    @SuppressWarnings("ReferenceEquality") // Shapes are cached, and slow to compare.
    public static List<TableRequirement> group(List<SinkEvent> events, TableMode mode) {
        List<TableRequirement> groups = new ArrayList<>();
        for (SinkEvent event : events) {
            Set<Extra> extras = extrasOf(event, mode);
            int at = 0;
            while (at < groups.size()
                    && !(groups.get(at).shape == event.shape()
                            && groups.get(at).extras.equals(extras))) {
                at++;
            }
            if (at == groups.size()) {
                groups.add(new TableRequirement(event.shape(), extras, new ArrayList<>()));
            }
            groups.get(at).events.add(event);
        }
        return groups;
    }

    /** The highest of their row versions. */
    long version() {
        return events.stream().mapToLong(SinkEvent::version).max().orElseThrow();
    }

    boolean has(Extra extra) {
        return extras.contains(extra);
    }

    TableRequirement withoutExtras() {
        return new TableRequirement(shape, Set.of(), events);
    }

    private static Set<Extra> extrasOf(SinkEvent event, TableMode mode) {
        boolean hasNull = false;
        for (Field field : event.key().schema().fields()) {
            hasNull |= event.key().get(field) == null;
        }
        hasNull &= mode.stores(event);
        if (KeySpelling.isLost(event)) {
            return hasNull ? Set.of(Extra.NULL_IN_KEY, Extra.SPELLING) : Set.of(Extra.SPELLING);
        }
        return hasNull ? Set.of(Extra.NULL_IN_KEY) : Set.of();
    }
}
