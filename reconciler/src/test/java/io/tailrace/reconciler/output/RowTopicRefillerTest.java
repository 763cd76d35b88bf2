package io.tailrace.reconciler.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.reconciler.task.Simulation;
import java.nio.ByteBuffer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

/** {@link Simulation} checks throughout that the mark is cleared only once every row is back. */
class RowTopicRefillerTest {
    @Property(seed = "1", tries = 10, shrinking = ShrinkingMode.OFF)
    void aDeletedTopicIsRefilledFromTheState(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 60);
        run.deleteTopic(Simulation.ROWS);
        run.settle();

        assertThat(run.events).hasSize(60);
        assertThat(run.source.generation()).isOne();
    }

    @Property(seed = "2", tries = 10, shrinking = ShrinkingMode.OFF)
    void aTopicThatHasLostRecordsIsMarkedAndRefilledEachTime(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 60);
        for (int loss = 1; loss <= 2; loss++) {
            if (run.random.nextBoolean()) {
                run.runWithoutReconciler(0);
            }
            run.kafka.config(Simulation.ROWS).put("cleanup.policy", run.random.nextBoolean() ? "delete" : "compact");
            run.deleteRowRecords(run.random.nextInt(Simulation.TASKS));
            run.runUntil("the topic is marked", run::isMarked);
            run.settle();

            assertThat(run.events).hasSize(60 * loss);
            assertThat(run.kafka.config(Simulation.ROWS)).containsEntry("cleanup.policy", "compact");
        }
        assertThat(run.source.generation()).isOne();
    }

    @Test
    void aLossThatWasHealedCausesNoRefillAfterALossOfState() {
        Simulation run = Simulation.withRows(1, 20);
        run.deleteRowRecords(0);
        run.settle();
        run.events.clear();

        run.loseState();
        run.runUntil("the resync", () -> run.source.generation() > 1);
        run.settle();

        assertThat(run.events).isEmpty();
    }

    @Test
    void whatAnEarlierReleaseStoredReadsAsATopicThatHasLostNothing() {
        for (int stage = 0; stage <= 2; stage++) {
            ByteBuffer stored = ByteBuffer.allocate(17)
                    .putLong(1)
                    .putLong(2)
                    .put((byte) stage)
                    .flip();
            assertThat(WrittenTopic.read(stored)).isEqualTo(new WrittenTopic(new Uuid(1, 2), 0, stage == 2));
        }
    }
}
