package io.tailrace.sink.common;

import io.tailrace.sink.common.Worker.Span;
import io.tailrace.sink.common.Worker.TopicFacts;
import org.jspecify.annotations.Nullable;

/** The reasons for a new replay that the target's records give. Each method returns null if it finds none. */
final class Doubts {
    private Doubts() {}

    static @Nullable String aboutTopic(Replay last, TopicFacts facts, Selection selection) {
        if (!last.topicId().equals(facts.id())) {
            return "The topic has been made again.";
        }
        if (last.partitions() != facts.partitions()) {
            return "The topic has another number of partitions.";
        }
        return last.selection().equals(selection.hash()) ? null : "The connector's settings have changed.";
    }

    static @Nullable String aboutPosition(
            Replay last, @Nullable Position stored, @Nullable Span span, boolean isUncommitted, boolean isSwept) {
        if (stored == null || !stored.replay().equals(last.id())) {
            return last.done() ? "The target has lost a position." : null;
        }
        if (span != null && stored.offset() > span.end()) {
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
