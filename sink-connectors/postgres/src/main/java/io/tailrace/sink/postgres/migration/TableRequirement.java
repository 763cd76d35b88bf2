package io.tailrace.sink.postgres.migration;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.JsonRows;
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
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What events ask of their table.
 *
 * @param excluded the columns that their source keeps from capture
 * @param version the highest of their row versions
 */
public record TableRequirement(RowShape shape, Set<String> excluded, long version, Set<Extra> extras) {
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
            groups.add(new Group(
                    new TableRequirement(kind.shape(), excludedFrom(alike.get(0)), version, kind.extras()), alike));
        });
        return groups;
    }

    public static TableRequirement of(SinkEvent event, Extra extra) {
        return new TableRequirement(event.shape(), excludedFrom(event), event.version(), Set.of(extra));
    }

    boolean has(Extra extra) {
        return extras.contains(extra);
    }

    TableRequirement withoutExtras() {
        return new TableRequirement(shape, excluded, version, Set.of());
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
