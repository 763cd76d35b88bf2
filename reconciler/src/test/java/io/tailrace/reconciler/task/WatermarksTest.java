package io.tailrace.reconciler.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

/** {@link WatermarkAudit} checks throughout that no watermark lies. */
class WatermarksTest {
    @Test
    void anIdleTablesAdvancesWithNoQuestionToKafka() {
        Simulation run = Simulation.withRows(1, 10);
        run.crashes = 0;
        run.run(40);
        run.kafka.asked.clear();

        run.run(40);

        assertThat(run.watermark()).isGreaterThan(run.millis() - 3000);
        assertThat(run.kafka.asked.getOrDefault(Simulation.CHANGES, 0)).isZero();
    }

    @Test
    void thereIsNoneUntilTheFirstSnapshotIsComplete() {
        Simulation run = new Simulation(1);
        run.source.isSnapshotPaused = true;
        run.source.write(1);

        run.run(40);

        assertThat(run.rows()).hasSize(1);
        assertThat(run.watermark()).isZero();
        run.source.isSnapshotPaused = false;
        run.settle();
    }

    @Test
    void itStandsStillDuringAResync() {
        Simulation run = Simulation.withRows(2, 10);
        run.crashes = 0;
        run.source.addIdleTable();
        run.run(40);
        run.source.isSnapshotPaused = true;
        run.source.requestResync();
        long began = run.millis();

        run.run(60);

        assertThat(run.watermark()).isLessThanOrEqualTo(began);
        run.source.isSnapshotPaused = false;
        run.settle();
    }

    @Property(seed = "1", tries = 8, shrinking = ShrinkingMode.OFF)
    void aTableLeavesTheClockWheneverItIsWritten(@ForAll long seed) {
        Simulation run = Simulation.withRows(seed, 10);
        run.source.addIdleTable();
        for (int burst = 0; burst < 4; burst++) {
            run.run(30);
            IntStream.range(0, run.random.nextInt(200)).forEach(run.source::write);
        }
        run.settle();
    }

    @Test
    void itStandsStillWhileTheAgentIsSilent() {
        Simulation run = Simulation.withRows(3, 10);
        run.source.isSilent = true;
        long began = run.millis();

        run.run(60);

        assertThat(run.watermark()).isLessThanOrEqualTo(began);
        run.source.isSilent = false;
        run.settle();
    }

    @Test
    void itWaitsForTheRowsOfATopicThatIsFilledAgain() {
        Simulation run = Simulation.withRows(4, 600);

        run.deleteTopic(Simulation.ROWS);

        run.settle();
    }

    @Test
    void aTableThatNeverHadARowGetsItsWatermarkBackAfterALossOfState() {
        Simulation run = Simulation.withRows(6, 0);

        run.loseState();

        run.settle();
    }

    @Test
    void aDeletedWatermarkTopicIsMadeAndFilledAgain() {
        Simulation run = Simulation.withRows(5, 10);

        run.deleteTopic(WatermarkAudit.TOPIC);

        run.settle();
        assertThat(run.source.generation()).isOne();
    }
}
