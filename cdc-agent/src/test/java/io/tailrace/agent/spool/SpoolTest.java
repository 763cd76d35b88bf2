package io.tailrace.agent.spool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tailrace.agent.commitlog.CommitLogTailer;
import io.tailrace.agent.commitlog.segment.FakeSegment;
import io.tailrace.agent.commitlog.segment.Recorder;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.agent.config.SpoolSettings;
import io.tailrace.agent.spool.Spool.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A segment and its index take under 560 bytes here, and Cassandra would refuse writes at four of them. */
class SpoolTest {
    private static final int SEGMENT = 560;
    private static final TailOptions TAIL = new TailOptions(true, Duration.ZERO, 1 << 20);

    @TempDir
    Path cdcRaw;

    @TempDir
    Path spool;

    private int losses;

    private Spool spool(int segments, boolean drops) {
        return spool(segments, drops, () -> losses++);
    }

    private Spool spool(int segments, boolean drops, Spool.Policy loss) {
        return new Spool(new SpoolSettings(folders(), 4 * SEGMENT, (long) segments * SEGMENT, drops), loss);
    }

    private SegmentFolders folders() {
        return new SegmentFolders(cdcRaw, spool);
    }

    private void writeCompleted(int first, int last) throws IOException {
        for (int id = first; id <= last; id++) {
            new FakeSegment(cdcRaw, id).write("" + id).mark().complete();
        }
    }

    private static List<Long> ids(Path folder) throws IOException {
        return SegmentFolders.segmentsIn(folder).stream().map(SegmentName::id).toList();
    }

    private List<String> drain() throws IOException {
        Recorder log = new Recorder();
        try (CommitLogTailer tailer = new CommitLogTailer(folders(), Map.of(), TAIL, InstantSource.system())) {
            for (SegmentName done : tailer.poll(log).done()) {
                tailer.delete(done);
            }
        }
        assertThat(log.damage).isEmpty();
        return log.texts();
    }

    private Spool.Policy policy(Spool.Retention retention, boolean yields) {
        return new Spool.Policy() {
            @Override
            public void noteLoss() {
                losses++;
            }

            @Override
            public Spool.Retention now() {
                return retention;
            }

            @Override
            public boolean yieldsToStreams() {
                return yields;
            }
        };
    }

    @Test
    void keepsNoFinishedSegmentThatASnapshotStandsFor() throws IOException {
        writeCompleted(1, 1);
        new FakeSegment(cdcRaw, 9).write("open");
        spool(9, false, policy(Spool.Retention.NONE, false)).relieve();
        assertThat(losses).isZero();
        writeCompleted(2, 2);
        spool(9, false, policy(Spool.Retention.RESYNC, false)).relieve();

        assertThat(losses).isOne();
        assertThat(folders().list().keySet()).extracting(SegmentName::id).containsExactly(9L);
    }

    @Test
    void aFullSpoolDoesNotHoldUpStreams() throws IOException {
        writeCompleted(1, 5);

        assertThat(spool(1, false, policy(Spool.Retention.ALL, true)).relieve()).isEqualTo(Outcome.DROPPED);
        assertThat(ids(cdcRaw)).containsExactly(4L, 5L);
        assertThat(losses).isEqualTo(2);
    }

    @Test
    void movesTheOldestUntilCdcRawIsHalfFullAndTheTailerReadsBothInOrder() throws IOException {
        writeCompleted(1, 2);
        assertThat(spool(9, false).relieve()).isEqualTo(Outcome.IDLE);
        writeCompleted(3, 5);

        assertThat(spool(9, false).relieve()).isEqualTo(Outcome.MOVED);
        assertThat(ids(spool)).containsExactly(1L, 2L, 3L);
        assertThat(drain()).containsExactly("1", "2", "3", "4", "5");
        assertThat(spool).isEmptyDirectory();
        assertThat(cdcRaw).isEmptyDirectory();
    }

    @Test
    void unlinksSegmentsWithoutCdcDataAtNoLossButNoneThatCassandraMayStillWrite() throws IOException {
        for (int id = 1; id <= 5; id++) {
            new FakeSegment(cdcRaw, id).write("other").mark();
        }
        new FakeSegment(cdcRaw, 6);

        assertThat(spool(0, true).relieve()).isEqualTo(Outcome.IDLE);
        assertThat(ids(cdcRaw)).containsExactly(4L, 5L, 6L);
        assertThat(losses).isZero();
    }

    @Test
    void aFullSpoolThatHoldsStillUnlinksSegmentsWithoutCdcData() throws IOException {
        writeCompleted(1, 1);
        new FakeSegment(cdcRaw, 2).write("other").mark();
        writeCompleted(3, 4);

        assertThat(spool(0, false).relieve()).isEqualTo(Outcome.HELD);

        assertThat(ids(cdcRaw)).containsExactly(1L, 3L, 4L);
    }

    @Test
    void leavesASegmentThatACrashLeftWithoutItsIndexToTheReplay() throws IOException {
        new FakeSegment(cdcRaw, 1).write("before").mark();
        writeCompleted(60_000, 60_002);

        spool(9, false).relieve();

        assertThat(drain()).containsExactly("before", "60000", "60001", "60002");
    }

    @Test
    void segmentsThatMoveBetweenTwoListingsAreReadOnce() throws IOException {
        FakeSegment first = new FakeSegment(cdcRaw, 1).write("a").mark();
        Recorder log = new Recorder();
        AtomicLong millis = new AtomicLong(1);
        try (CommitLogTailer tailer =
                new CommitLogTailer(folders(), Map.of(), TAIL, () -> Instant.ofEpochMilli(millis.get()))) {
            tailer.follow(log);
            first.write("b").mark().complete();
            writeCompleted(2, 4);
            spool(9, false).relieve();

            assertThat(tailer.follow(log).done()).isEmpty();
            assertThat(log.texts()).containsExactly("a", "b");
            millis.addAndGet(1000);
            assertThat(tailer.follow(log).done()).hasSize(4);
        }
        assertThat(log.texts()).containsExactly("a", "b", "2", "3", "4");
    }

    @Test
    void movesASegmentThatACrashLeftIncomplete() throws IOException {
        new FakeSegment(cdcRaw, 1).write("before").mark().sync();
        new FakeSegment(cdcRaw, 100).write("after").mark().sync();
        new FakeSegment(cdcRaw, 101);

        spool(9, false).relieve();
        assertThat(ids(spool)).containsExactly(1L);
        assertThat(drain()).containsExactly("before", "after");
        assertThat(spool).isEmptyDirectory();
    }

    @Test
    void aSegmentThatMovesWhileItIsOpenIsReadToItsEndOnce() throws IOException {
        FakeSegment first = new FakeSegment(cdcRaw, 1).write("a").mark();
        Recorder log = new Recorder();
        try (CommitLogTailer tailer = new CommitLogTailer(folders(), Map.of(), TAIL, InstantSource.system())) {
            tailer.poll(log);
            first.write("b").mark().complete();
            writeCompleted(2, 3);
            spool(9, false).relieve();

            assertThat(tailer.poll(log).done()).hasSize(3);
        }
        assertThat(log.texts()).containsExactly("a", "b", "2", "3");
    }

    @Test
    void aFullSpoolThatHoldsLosesNothing() throws IOException {
        writeCompleted(1, 6);

        assertThat(spool(2, false).relieve()).isEqualTo(Outcome.HELD);
        assertThat(ids(spool)).containsExactly(1L, 2L);
        assertThat(losses).isZero();
        assertThat(drain()).hasSize(6);
    }

    @Test
    void aFullSpoolThatDropsLosesTheOldestAndOnlyOnceThatIsNoted() throws IOException {
        writeCompleted(1, 6);
        assertThatThrownBy(spool(2, true, () -> {
                    throw new IOException("injected");
                })::relieve)
                .hasMessage("injected");
        assertThat(folders().list()).hasSize(6);

        assertThat(spool(2, true).relieve()).isEqualTo(Outcome.DROPPED);
        assertThat(losses).isEqualTo(2);
        assertThat(drain()).containsExactly("3", "4", "5", "6");
    }

    @Test
    void aSpoolOfNoSizeDropsFromCdcRaw() throws IOException {
        writeCompleted(1, 3);

        assertThat(spool(0, true).relieve()).isEqualTo(Outcome.DROPPED);
        assertThat(drain()).containsExactly("2", "3");
    }

    @Test
    void aSegmentThatARestartedNodeLinksAgainIsKeptOnce() throws IOException {
        writeCompleted(1, 3);
        spool(9, false).relieve();
        String first = new SegmentName(7, 1).toString();
        Files.createLink(cdcRaw.resolve(first), spool.resolve(first));

        spool(9, false).relieve();
        assertThat(ids(cdcRaw)).containsExactly(2L, 3L);
        assertThat(drain()).containsExactly("1", "2", "3");
    }

    @Test
    void copiesToAnotherDiskWhileTheTailerReadsAndDeletes() throws Exception {
        Path memory = Path.of("/dev/shm");
        assumeTrue(Files.isWritable(memory) && !Files.getFileStore(memory).equals(Files.getFileStore(cdcRaw)));
        spool = Files.createTempDirectory(memory, "tailrace-");
        try {
            writeCompleted(1, 200);
            CompletableFuture<Outcome> moving = CompletableFuture.supplyAsync(() -> {
                try {
                    return spool(200, false).relieve();
                } catch (IOException e) {
                    throw new AssertionError(e);
                }
            });
            List<String> read = new ArrayList<>(drain());
            moving.get();
            read.addAll(drain());
            assertThat(read)
                    .hasSameElementsAs(IntStream.rangeClosed(1, 200)
                            .mapToObj(String::valueOf)
                            .toList());

            writeCompleted(201, 204);
            spool(9, false).relieve();
            assertThat(ids(spool)).containsExactly(201L, 202L);
            assertThat(drain()).containsExactly("201", "202", "203", "204");
            assertThat(spool).isEmptyDirectory();
        } finally {
            spool.toFile().deleteOnExit();
        }
    }
}
