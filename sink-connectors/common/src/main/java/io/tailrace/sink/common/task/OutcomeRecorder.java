package io.tailrace.sink.common.task;

import io.tailrace.sink.common.assignment.AssignedTopic;
import io.tailrace.sink.common.assignment.AssignedTopics;
import io.tailrace.sink.common.assignment.PartitionCursor;
import io.tailrace.sink.common.healing.CopyKeeper;
import io.tailrace.sink.common.rows.RejectedRowException;
import io.tailrace.sink.common.rows.SinkEvent;
import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.common.worker.SinkMetrics;
import io.tailrace.sink.common.write.PolledBatch;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records what became of a batch. Harmless: a record is never skipped in silence.
 *
 * @param queue takes the rejected records, which are otherwise set aside
 */
record OutcomeRecorder(
        AssignedTopics assignment,
        @Nullable CopyKeeper keeper,
        @Nullable ErrantRecordReporter queue,
        SinkMetrics metrics) {
    private static final Logger LOG = LoggerFactory.getLogger(OutcomeRecorder.class);

    /** What may throw comes first, or a batch that is written again would report its records twice. */
    void take(PolledBatch.Outcome outcome, long now) {
        outcome.landed().forEach(events -> confirm(events, true, outcome));
        // These rows exist too, and may land at any moment.
        outcome.refused().forEach(events -> confirm(events, false, outcome));
        outcome.rejections().forEach(this::reject);
        for (List<SinkEvent> events : outcome.landed()) {
            metrics.landed(events, now);
            clear(events);
        }
        for (TopicPartition partition : outcome.firstOffsets().keySet()) {
            AssignedTopic assigned = assignment.get(partition.topic());
            String blocked = outcome.blocked().get(partition.topic());
            if (assigned != null && blocked != null) {
                assigned.block(blocked, outcome.firstOffsets(), now);
            } else if (assigned != null) {
                assigned.unblock();
            }
        }
    }

    private void confirm(List<SinkEvent> events, boolean hasLanded, PolledBatch.Outcome outcome) {
        try {
            if (keeper != null) {
                keeper.confirm(events, hasLanded);
            }
        } catch (TableBlockedException e) {
            outcome.blocked().put(events.get(0).topic(), String.valueOf(e.getMessage()));
        }
    }

    private void clear(List<SinkEvent> events) {
        AssignedTopic assigned = assignment.get(events.get(0).topic());
        if (assigned == null || assigned.setAsideRows() == 0) {
            return;
        }
        for (SinkEvent event : events) {
            PartitionCursor cursor = assignment.cursor(event.record());
            if (cursor != null) {
                cursor.setAside.clear(event.identity(), event.record().originalKafkaOffset());
            }
        }
    }

    private void reject(PolledBatch.Rejection rejection) {
        PartitionCursor cursor = assignment.cursor(rejection.record());
        long offset = rejection.record().originalKafkaOffset();
        if (queue != null) {
            metrics.rejected.incrementAndGet();
            if (cursor != null) {
                cursor.setAside.clear(rejection.identity(), offset);
            }
            // Connect waits for the report before it commits the record's offset.
            var unused = queue.report(rejection.record(), new RejectedRowException(rejection.message()));
        } else if (cursor != null && cursor.setAside.add(rejection.identity(), offset, rejection.reason())) {
            metrics.rejected.incrementAndGet();
            LOG.warn("{} It is set aside.", rejection.message());
        }
    }
}
