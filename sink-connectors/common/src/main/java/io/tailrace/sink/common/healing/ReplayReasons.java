package io.tailrace.sink.common.healing;

import io.tailrace.sink.common.settings.SinkSettings;
import io.tailrace.sink.common.state.PositionRecord;
import io.tailrace.sink.common.state.ReplayRecord;
import io.tailrace.sink.common.worker.WorkerAccess.Content;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import org.jspecify.annotations.Nullable;

/** Why a topic must be read from its start, as far as Kafka and the stored records tell. Null stands for no reason. */
public final class ReplayReasons {
    public static final String NO_RECORD = "The target has no record of this topic.";

    /** Why it cannot be told. */
    public static final String UNKNOWN_TOPIC = "Cannot get the topic's id, settings and end offsets from Kafka.";

    private ReplayReasons() {}

    public static @Nullable String ofTopic(ReplayRecord held, TopicFacts facts, SinkSettings settings) {
        if (!held.topicId().equals(facts.id())) {
            return "The topic has been made again.";
        }
        if (held.partitions() != facts.partitions()) {
            return "The topic has another number of partitions.";
        }
        return held.selection().equals(settings.selectionHash()) ? null : "The connector's settings have changed.";
    }

    /**
     * @param sweeps whether rows that the topic lacks must go
     * @param isUncommitted whether the partition is new to the task, and has no offset in Kafka
     */
    public static @Nullable String ofPosition(
            ReplayRecord last,
            @Nullable PositionRecord stored,
            @Nullable Span span,
            boolean sweeps,
            boolean isUncommitted) {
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
        if (stored.missed() && sweeps) {
            return "The sink was behind for longer than the topic keeps deletes.";
        }
        return stored.offset() > 0 && isUncommitted ? "The connector's offsets have been removed." : null;
    }

    /** Why the replay cannot end yet, though its partitions may be read to their ends. Only one that removes rows has to wait. */
    public static @Nullable String whyUnfinished(ReplayRecord replay, TopicFacts facts) {
        if (replay.stale().isEmpty() || facts.content() == Content.WHOLE) {
            return null;
        }
        if (facts.content() == Content.PARTIAL) {
            return "Rows that it lacks are removed once the reconciler has filled it, if it is compacted.";
        }
        return replay.remade() ? "To tell when the topic is whole, the sink needs DescribeConfigs on it." : null;
    }
}
