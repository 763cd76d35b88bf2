package io.tailrace.reconciler.resync;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.events.RowReader;
import io.tailrace.reconciler.task.Simulation;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** {@link Simulation} checks throughout that versions keep growing, and that each key's events stay one chain. */
class StateSeederTest {
    @Property(seed = "1", tries = 10, shrinking = ShrinkingMode.OFF)
    void afterALossOfStateOnlyTheDifferencesAreEmitted(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 60);
        IntStream.range(0, 5).forEach(run.source::delete);
        run.settle();
        run.events.clear();
        run.crashes = 0.15;

        run.loseState();
        IntStream.range(5, 12).forEach(run.source::deleteUnlogged);
        IntStream.of(0, 20, 70).forEach(run.source::write);
        run.settle();

        assertThat(run.events).hasSize(10).filteredOn(RowReader.Read::deleted).hasSize(7);
    }

    @Test
    void itGoesOnFromItsCursorAfterARestart() {
        Simulation run = Simulation.withRows(1, 300);
        run.crashes = 0;
        run.loseState();
        run.kafka.polled.clear();
        run.runUntil("most of the topic is read", () -> run.kafka.polled.getOrDefault(Simulation.ROWS, 0) > 200);
        run.runWithoutReconciler(0);
        run.source.deleteUnlogged(0);
        run.source.requestResync();
        run.settle();

        assertThat(run.kafka.polled.get(Simulation.ROWS)).isBetween(300, 450);
        assertThat(run.events).hasSize(1);
    }

    @Property(seed = "2", tries = 5, shrinking = ShrinkingMode.OFF)
    void nothingIsEmittedUntilTheTopicCanBeRead(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 20);
        run.deniedSchemas.addAll(run.registry.versions(Simulation.ROWS + "-value"));
        run.loseState();
        run.source.deleteUnlogged(1);
        run.source.write(2);
        run.run(60);
        assertThat(run.events).isEmpty();

        run.deniedSchemas.clear();
        run.settle();
        assertThat(run.events).hasSize(2);
    }

    @Test
    void foreignRecordsAreSkipped() {
        Simulation run = Simulation.withRows(1, 10);
        byte[] change = run.kafka.read(Simulation.CHANGES).get(0).value();
        for (byte[] value : List.of(new byte[0], new byte[] {1, 2, 3}, change)) {
            IntStream.range(0, Simulation.TASKS)
                    .forEach(task ->
                            run.kafka.append(new ProducerRecord<>(Simulation.ROWS, task, new byte[] {1}, value)));
        }
        run.loseState();
        run.source.deleteUnlogged(3);
        run.settle();

        assertThat(run.events).hasSize(1);
    }

    @Property(seed = "3", tries = 5, shrinking = ShrinkingMode.OFF)
    void aRowTopicOfAnotherPartitionCountIsSharedOutByKey(@ForAll long seed) {
        Simulation run = new Simulation(seed);
        run.kafka.create(Simulation.ROWS, 3, Map.of("cleanup.policy", "compact"));
        IntStream.range(0, 30).forEach(run.source::write);
        run.settle();
        run.events.clear();

        run.loseState();
        IntStream.range(0, 10).forEach(run.source::deleteUnlogged);
        run.settle();

        assertThat(run.events).hasSize(10);
    }
}
