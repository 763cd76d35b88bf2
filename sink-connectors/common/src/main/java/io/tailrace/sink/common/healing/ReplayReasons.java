package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.state.PositionRecord;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import org.jspecify.annotations.Nullable;

/** The reasons for a new replay that the target's records give. Each method returns null if it finds none. */
final class ReplayReasons {
    private ReplayReasons() {}

    static @Nullable String aboutTopic(ReplayRecord last, TopicFacts facts, SinkSettings settings) {
        if (!last.topicId().equals(facts.id())) {
            return "The topic has been made again.";
        }
        if (last.partitions() != facts.partitions()) {
            return "The topic has another number of partitions.";
        }
        return last.selection().equals(settings.selectionHash()) ? null : "The connector's settings have changed.";
    }

    static @Nullable String aboutPosition(
            ReplayRecord last,
            @Nullable PositionRecord stored,
            @Nullable Span span,
            boolean isUncommitted,
            boolean isSwept) {
        if (stored == null || !stored.replay().equals(last.id())) {
            return last.done() ? "The target has lost a position." : null;
        }
        if (span != null && (stored.offset() > span.end() || stored.offset() < span.start())) {
            return "The topic has lost events.";
        }
        // A replay that takes longer than deletes are kept must still come to its end.
        if (!last.done()) {
            return null;
        }
        if (stored.missed() && isSwept) {
            return "The sink was behind for longer than the topic keeps deletes.";
        }
        return stored.offset() > 0 && isUncommitted ? "The connector's offsets have been removed." : null;
    }
}
