package io.tailrace.sink.common.spi;

import io.tailrace.sink.common.rows.SinkEvent;
import java.util.List;
import java.util.function.BiConsumer;

/** The part of a sink that knows its target. One thread uses it at a time. */
public interface TargetWriter extends AutoCloseable {
    /**
     * Applies events of one table and topic, at least one and at most one for each key, and returns once the target
     * holds them (Acknowledged first). An event that is older than what the target has seen of its row changes nothing
     * (Monotonic). One of the version that a mirror holds replaces the row, since a replay may bring other columns.
     *
     * @param rejected takes each event that the target cannot hold, with the reason; the others still land (Harmless)
     * @throws TargetUnavailableException if the whole target is unavailable
     * @throws TableBlockedException if this table alone must wait
     */
    void write(List<SinkEvent> events, BiConsumer<SinkEvent, String> rejected);

    /**
     * Makes sure that no earlier version of these rows, which {@link #write} has just rejected, passes for the current
     * one. Writing the same events later must still work. One that has no row stands for a record whose value cannot be read. It throws as {@link #write} does.
     */
    default void withhold(List<SinkEvent> events) {
        // A key that the target cannot hold has no row there.
        write(events.stream().map(SinkEvent::deleteOfEarlier).toList(), (event, reason) -> {});
    }

    /** Whether {@link #write} is to get each version of a row once, instead of the newest alone. */
    default boolean needsEveryVersion() {
        return false;
    }

    /** Whether the target tells a row's older event from its newer one, so that two writers may write at once. */
    default boolean comparesVersions() {
        return true;
    }

    @Override
    void close();
}
