package io.tailrace.sink.common.write;

import io.tailrace.events.encoding.CqlParameters;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.rows.SourceTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Sorts events by where they go, and leaves out those that need not be written. */
final class RowBatch {
    private record Route(SourceTable table, String origin, String topic, int keyForm) {}

    private record Slot(String identity, long version) {}

    private final Map<Route, Map<Slot, SinkEvent>> routes = new LinkedHashMap<>();
    private final boolean keepsEveryVersion;
    private @Nullable Schema lastKey;
    private int lastKeyForm;

    /** Row events are whole rows, so most writers need only the newest of each. */
    RowBatch(boolean keepsEveryVersion) {
        this.keepsEveryVersion = keepsEveryVersion;
    }

    void add(SinkEvent event) {
        routes.computeIfAbsent(
                        new Route(
                                event.shape().table(),
                                event.topic(),
                                event.record().topic(),
                                keyForm(event)),
                        route -> new LinkedHashMap<>())
                .merge(new Slot(event.identity(), keepsEveryVersion ? event.version() : 0), event, RowBatch::newer);
    }

    /** A tombstone that takes the place of a selected version must be remembered, which one of an unselected row need not be. */
    private static SinkEvent newer(SinkEvent one, SinkEvent other) {
        SinkEvent newer = one.orNewer(other);
        if (newer.isUnselected() && !(one.isUnselected() && other.isUnselected())) {
            newer.record().headers().remove(CqlParameters.CAUSE);
        }
        return newer;
    }

    /**
     * Keys of a table that was made again may print like its old ones, and still be other rows, or have another place. Each change
     * starts new writes, so that a row's events stay in order.
     */
    @SuppressWarnings("ReferenceEquality") // It only saves work.
    private int keyForm(SinkEvent event) {
        Schema key = event.key().schema();
        if (key != lastKey && !key.equals(lastKey)) {
            lastKeyForm++;
        }
        lastKey = key;
        return lastKeyForm;
    }

    /** Each has one table, topic and key schema, and from one to {@code size} events. */
    List<List<SinkEvent>> writes(int size) {
        List<List<SinkEvent>> writes = new ArrayList<>();
        for (Map<Slot, SinkEvent> route : routes.values()) {
            List<SinkEvent> events = List.copyOf(route.values());
            for (int at = 0; at < events.size(); at += size) {
                writes.add(events.subList(at, Math.min(at + size, events.size())));
            }
        }
        return writes;
    }
}
