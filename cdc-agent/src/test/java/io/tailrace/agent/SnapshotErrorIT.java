package io.tailrace.agent;

import static io.tailrace.agent.Pipeline.SOON;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.control.SnapshotStatus;
import io.tailrace.pipeline.kafka.KafkaClients;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class SnapshotErrorIT extends RealStack {
    @Test
    void anErrorFailsTheSnapshotVisiblyAndItIsTriedAgain() {
        cql("CREATE TABLE $.t (k int PRIMARY KEY) WITH cdc = true", "INSERT INTO $.t (k) VALUES (1)");
        AtomicBoolean hasStruck = new AtomicBoolean();
        pipeline.producers = settings -> {
            if (Thread.currentThread().getName().equals("snapshots") && !hasStruck.getAndSet(true)) {
                throw new StackOverflowError();
            }
            return KafkaClients.producer(settings);
        };

        pipeline.start("snapshot.mode=initial");

        SOON.untilAsserted(() -> assertThat(pipeline.control(ControlRecord.Status.class))
                .extracting(status -> status.snapshot().phase())
                .containsSubsequence(SnapshotStatus.Phase.FAILED, SnapshotStatus.Phase.DONE));
        assertThat(pipeline.keys("t")).containsExactly(1);
    }
}
