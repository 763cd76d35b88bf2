package io.tailrace.sink.postgres;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.JsonRows;
import io.tailrace.sink.common.rows.RowShape;
import io.tailrace.sink.common.rows.SinkEvent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What events ask of their table.
 *
 * @param excluded the columns that their source keeps from capture
 * @param version the highest of their row versions
 */
record Need(RowShape shape, Set<String> excluded, long version, Set<Extra> extras) {
    /** What few rows need, and so a table gains only when the first of them comes. */
    enum Extra {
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

    record Group(Need need, List<SinkEvent> events) {}

    static List<Group> group(List<SinkEvent> events, Mode mode) {
        Map<Kind, List<SinkEvent>> kinds = new LinkedHashMap<>();
        for (SinkEvent event : events) {
            kinds.computeIfAbsent(new Kind(event.shape(), extrasOf(event, mode)), kind -> new ArrayList<>())
                    .add(event);
        }
        List<Group> groups = new ArrayList<>();
        kinds.forEach((kind, alike) -> {
            long version = alike.stream().mapToLong(SinkEvent::version).max().orElseThrow();
            groups.add(new Group(new Need(kind.shape(), excludedFrom(alike.get(0)), version, kind.extras()), alike));
        });
        return groups;
    }

    static Need of(SinkEvent event, Extra extra) {
        return new Need(event.shape(), excludedFrom(event), event.version(), Set.of(extra));
    }

    boolean has(Extra extra) {
        return extras.contains(extra);
    }

    Need withoutExtras() {
        return new Need(shape, excluded, version, Set.of());
    }

    private static Set<String> excludedFrom(SinkEvent event) {
        Schema value = event.record().valueSchema();
        String names = value == null || value.parameters() == null
                ? null
                : value.parameters().get(CqlParameters.EXCLUDED);
        return names == null
                ? Set.of()
                : JsonRows.parseOrMissing(names)
                        .valueStream()
                        .map(JsonNode::asText)
                        .collect(toSet());
    }

    private static Set<Extra> extrasOf(SinkEvent event, Mode mode) {
        boolean hasNull = false;
        for (Field field : event.key().schema().fields()) {
            hasNull |= event.key().get(field) == null;
        }
        hasNull &= mode.stores(event);
        if (Spelling.isLost(event)) {
            return hasNull ? Set.of(Extra.NULL_IN_KEY, Extra.SPELLING) : Set.of(Extra.SPELLING);
        }
        return hasNull ? Set.of(Extra.NULL_IN_KEY) : Set.of();
    }
}
