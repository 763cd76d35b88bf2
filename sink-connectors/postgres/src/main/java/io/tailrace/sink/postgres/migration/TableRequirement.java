package io.tailrace.sink.postgres.migration;

import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.postgres.catalog.KeySpelling;
import io.tailrace.sink.postgres.settings.TableMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.jspecify.annotations.Nullable;

/**
 * What events ask of their table.
 *
 * @param version the highest of their row versions
 */
public record TableRequirement(RowShape shape, long version, Set<Extra> extras) {
    /** What few rows need, and so a table gains only when the first of them comes. */
    public enum Extra {
        NULL_IN_KEY,
        SPELLING,
        OVERFLOW
    }

    /** Shapes are cached and slow to hash, so they are compared by identity. */
    private record Kind(RowShape shape, Set<Extra> extras) {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(@Nullable Object other) {
            return other instanceof Kind kind && kind.shape == shape && kind.extras.equals(extras);
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(shape);
        }
    }

    public record Group(TableRequirement need, List<SinkEvent> events) {}

    public static List<Group> group(List<SinkEvent> events, TableMode mode) {
        Map<Kind, List<SinkEvent>> kinds = new LinkedHashMap<>();
        for (SinkEvent event : events) {
            kinds.computeIfAbsent(new Kind(event.shape(), extrasOf(event, mode)), kind -> new ArrayList<>())
                    .add(event);
        }
        List<Group> groups = new ArrayList<>();
        kinds.forEach((kind, alike) -> {
            long version = alike.stream().mapToLong(SinkEvent::version).max().orElseThrow();
            groups.add(new Group(new TableRequirement(kind.shape(), version, kind.extras()), alike));
        });
        return groups;
    }

    public static TableRequirement of(SinkEvent event, Extra extra) {
        return new TableRequirement(event.shape(), event.version(), Set.of(extra));
    }

    boolean has(Extra extra) {
        return extras.contains(extra);
    }

    TableRequirement withoutExtras() {
        return new TableRequirement(shape, version, Set.of());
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
