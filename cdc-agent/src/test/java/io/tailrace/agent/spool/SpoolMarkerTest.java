package io.tailrace.agent.spool;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.agent.commitlog.segment.FakeSegment;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolMarkerTest {
    @TempDir
    Path state;

    private int losses;

    private SpoolMarker start(Path spool) throws IOException {
        return new SpoolMarker(state, new SegmentFolders(state, spool), () -> losses++);
    }

    @Test
    void aSpoolMayBeReplacedOnlyWhileItIsEmpty(@TempDir Path spool, @TempDir Path other) throws IOException {
        FakeSegment segment = new FakeSegment(spool, 1);
        start(spool).update();
        SpoolMarker mark = start(spool);
        Files.delete(segment.path);
        mark.update();
        new FakeSegment(other, 2);
        start(other).update();
        assertThat(losses).isZero();

        start(spool);
        assertThat(losses).isOne();
    }
}
