package io.tailrace.reconciler.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** {@link Simulation} checks its rules throughout. */
class ReconcilerTaskTest {
    @Property(seed = "1", tries = 15, shrinking = ShrinkingMode.OFF)
    void anySequenceOfWritesAndLossesEndsEqualToSelect(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 20);
        for (int i = 0; i < 120; i++) {
            int p = run.random.nextInt(30);
            switch (run.random.nextInt(60)) {
                case 0 -> run.deleteTopic(Simulation.CHANGES);
                case 1 -> run.loseState();
                case 2 -> run.source.openTopic();
                case 3 -> {
                    run.source.deleteUnlogged(p);
                    run.source.requestResync();
                }
                case 4, 5, 6, 7, 8, 9, 10, 11, 12 -> run.source.delete(p);
                default -> run.source.write(p);
            }
            run.run(run.random.nextInt(2));
        }
        run.settle();
    }

    @Property(seed = "2", tries = 10, shrinking = ShrinkingMode.OFF)
    void crashesAloneCauseNoResyncAndEachChangeMakesOneEvent(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 10);
        run.crashes = 0.25;
        for (int i = 0; i < 60; i++) {
            run.source.write(run.random.nextInt(15));
            run.run(1);
        }
        run.settle();

        assertThat(run.events).hasSize(60);
        assertThat(run.source.generation()).isOne();
    }

    @Test
    void aRecordThatIsNoChangeIsParkedAndOneThatIsNoControlRecordIsIgnored() {
        Simulation run = Simulation.withRows(1, 4);
        byte[] key = "heartbeat/x".getBytes(StandardCharsets.UTF_8);
        run.kafka.append(new ProducerRecord<>(Simulation.CHANGES, 0, key, new byte[] {9}));
        run.kafka.append(new ProducerRecord<>(Simulation.CONTROL, 0, key, new byte[] {9}));
        IntStream.range(0, 4).forEach(run.source::write);
        run.settle();

        assertThat(run.kafka.read("cdc-parked").stream()
                        .map(record -> new String(record.key(), StandardCharsets.UTF_8)))
                .isNotEmpty()
                .doesNotHaveDuplicates();
        assertThat(run.source.generation()).as("its offset is no gap").isOne();
    }

    @Property(seed = "3", tries = 5, shrinking = ShrinkingMode.OFF)
    void changesWhoseSchemaWasDeniedComeWithAResync(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 6);
        run.runWithoutReconciler(0);
        run.deniedSchemas.addAll(run.registry.versions(Simulation.CHANGES + "-value"));
        run.source.delete(1);
        run.source.write(2);
        run.run(40);
        assertThat(run.events).isEmpty();
        assertThat(run.source.generation()).isOne();

        run.source.requestResync();
        run.run(20);
        assertThat(run.events)
                .as("a snapshot that was skipped confirms nothing, and removes nothing")
                .isEmpty();
        assertThat(run.isReportedComplete()).isFalse();

        run.deniedSchemas.clear();
        run.settle();
    }
}
