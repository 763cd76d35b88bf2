package io.tailrace.agent.commitlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.SegmentName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GapDetectorTest {
    @TempDir
    Path cdcRaw;

    @TempDir
    Path state;

    @TempDir
    Path spool;

    private GapDetector start(boolean dropsSegments) {
        return new GapDetector(state, new SegmentFolders(cdcRaw, spool), dropsSegments, InstantSource.system());
    }

    /** Makes these the only segments. A negative id is one with CDC data. */
    private Gap look(GapDetector watch, int... ids) throws IOException {
        try (Stream<Path> files = Files.list(cdcRaw)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        for (int id : ids) {
            SegmentName name = new SegmentName(7, Math.abs(id));
            Files.createFile(cdcRaw.resolve(name.toString()));
            if (id < 0) {
                Files.createFile(cdcRaw.resolve(name.indexName()));
            }
        }
        List<Gap> gaps = new ArrayList<>();
        watch.look(true, gaps::add);
        return gaps.get(0);
    }

    @Test
    void onlyTheAgentMayTakeASegmentWithCdcData() throws IOException {
        GapDetector watch = start(false);
        assertThat(look(watch, -1, 2, -3)).isEqualTo(Gap.NONE);
        watch.forget(List.of(new SegmentName(7, 1)));
        assertThat(look(watch, -3, 4)).isEqualTo(Gap.NONE);
        assertThat(look(start(false), -3, 4, 5)).isEqualTo(Gap.NONE);
        assertThat(look(start(false), -3, 4, 5, 7)).isEqualTo(Gap.UNSEEN);
        assertThat(look(start(false), 4, 5, 7)).isEqualTo(Gap.LOST);
        assertThat(look(start(false), 4, 5, 7)).isEqualTo(Gap.NONE);
    }

    @Test
    void aNodeThatDropsSegmentsMayHaveDroppedAllThatWereKnownAndMore() throws IOException {
        look(start(true), 1, 2);
        assertThat(look(start(true), 2, -9)).isEqualTo(Gap.UNSEEN);
        start(true).forget(List.of(new SegmentName(7, 9)));
        assertThat(look(start(true), -20)).isEqualTo(Gap.LOST);
    }

    @Test
    void aSpooledSegmentIsNotLost() throws IOException {
        look(start(false), -1, -2);
        String first = new SegmentName(7, 1).toString();
        Files.move(cdcRaw.resolve(first), spool.resolve(first));
        assertThat(look(start(false), -2)).isEqualTo(Gap.NONE);
    }

    @Test
    void aNotedLossOutlivesARestartAndIsReportedOnce() throws IOException {
        start(false).noteLoss();
        start(false)
                .look(false, gap -> assertThat(gap).as("while the agent lags").isEqualTo(Gap.NONE));
        assertThat(look(start(false))).isEqualTo(Gap.LOST);
        assertThat(look(start(false))).isEqualTo(Gap.NONE);
    }

    @Test
    void aGapIsReportedAgainIfTheAgentCouldNotActOnIt() throws IOException {
        look(start(false), -1);
        Files.delete(cdcRaw.resolve(new SegmentName(7, 1).toString()));
        assertThatThrownBy(() -> start(false).look(true, gap -> {
                    throw new IOException("injected");
                }))
                .hasMessage("injected");
        start(false)
                .look(false, gap -> assertThat(gap).as("while the agent lags").isEqualTo(Gap.NONE));
        assertThat(look(start(false))).isEqualTo(Gap.LOST);
    }
}
