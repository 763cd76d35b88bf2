package io.tailrace.agent.commitlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.agent.commitlog.segment.FakeSegment;
import io.tailrace.agent.commitlog.segment.Recorder;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.agent.decode.Compression;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitLogTailerTest {
    private static final TailOptions AHEAD = new TailOptions(true, Duration.ZERO, 1 << 20);
    private static final long ID = 1_700_000_000_000L;

    @TempDir
    Path dir;

    @TempDir
    Path spool;

    private long now = 100_000;
    private Recorder log;
    private CommitLogTailer tailer;

    @BeforeEach
    void open() throws IOException {
        reopen(Map.of(), AHEAD);
    }

    @AfterEach
    void close() throws IOException {
        if (tailer != null) {
            tailer.close();
        }
    }

    private void reopen(Map<Long, Long> positions, TailOptions options) throws IOException {
        close();
        log = new Recorder();
        tailer = new CommitLogTailer(
                new SegmentFolders(dir, spool), positions, options, () -> Instant.ofEpochMilli(now));
    }

    private LogProgress poll() throws IOException {
        now += 1000;
        return tailer.poll(log);
    }

    @Test
    void followingSeesANewSectionAtOnceAndANewSegmentWithinHalfASecond() throws IOException {
        FakeSegment segment = new FakeSegment(dir, ID).write("a").mark();
        tailer.follow(log);
        now += 50;
        segment.write("b").mark();
        long readUpTo = tailer.follow(log).readUpTo();
        assertThat(log.texts()).containsExactly("a", "b");

        now += 50;
        new FakeSegment(dir, ID + 1).write("c").mark();
        assertThat(tailer.follow(log).readUpTo()).isEqualTo(readUpTo);
        assertThat(log.texts()).containsExactly("a", "b");

        now += 450;
        assertThat(tailer.follow(log).readUpTo()).isEqualTo(now);
        assertThat(log.texts()).containsExactly("a", "b", "c");
    }

    @Test
    void readsMarkedEntriesAheadOfTheIndexAndResumesAfterThem() throws IOException {
        FakeSegment segment = new FakeSegment(dir, ID).write("a", "b").mark().write("c");
        LogProgress progress = poll();
        assertThat(log.texts()).containsExactly("a", "b");
        assertThat(progress.done()).isEmpty();

        segment.mark().complete();
        reopen(progress.positions(), AHEAD);
        assertThat(poll().done()).containsExactly(segment.name);
        assertThat(log.texts()).containsExactly("c");
        assertThat(poll().done()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true, 0", "false, 1"})
    void aSegmentThatWasCutShortIsDamaged(boolean toNothing, int left) throws IOException {
        FakeSegment segment = new FakeSegment(dir, ID).write("a").mark();
        int length = toNothing ? 0 : segment.end();
        segment.write("b").mark().complete();
        Files.write(segment.path, Arrays.copyOf(segment.bytes.array(), length));

        assertThat(poll().done()).containsExactly(segment.name);
        assertThat(log.mutations).hasSize(left);
        assertThat(log.damage).containsExactly("the segment is shorter than its index says");
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void aCompressedSegmentIsDamagedOnlyIfCutBetweenSections(boolean replayed, boolean cut) throws IOException {
        FakeSegment segment = new FakeSegment(dir, ID, Compression.DEFLATE);
        int first = segment.write("a".repeat(200)).mark().sync().end();
        int second = segment.write("b".repeat(200)).mark().end();
        Files.write(segment.path, Arrays.copyOf(segment.bytes.array(), cut ? first : second));
        assertThat(poll().done()).isEmpty();
        segment.index((replayed ? second : segment.plainEnd()) + "\nCOMPLETED");

        assertThat(poll().done()).containsExactly(segment.name);
        assertThat(log.mutations).hasSize(cut ? 1 : 2);
        assertThat(log.damage).isEqualTo(cut ? List.of("the segment is shorter than its index says") : List.of());
    }

    @Test
    void keepsToSyncedBytesWhenToldAndIgnoresAnIndexThatIsBeingRewritten() throws IOException {
        reopen(Map.of(), new TailOptions(false, Duration.ofSeconds(20), 1 << 20));
        FakeSegment segment =
                new FakeSegment(dir, ID).write("a").mark().sync().write("b").mark();
        assertThat(poll().readUpTo()).isEqualTo(now - 20_000);
        segment.index("");
        poll();
        assertThat(log.texts()).containsExactly("a");
        segment.sync();
        poll();
        assertThat(log.texts()).containsExactly("a", "b");
    }

    @Test
    void readsLateEntriesOfAnOlderSegment() throws IOException {
        FakeSegment older = new FakeSegment(dir, ID).write("a").mark();
        new FakeSegment(dir, ID + 1).write("b").mark();
        assertThat(poll().done()).isEmpty();
        older.write("late").mark().complete();
        assertThat(poll().done()).containsExactly(older.name);
        assertThat(log.texts()).containsExactly("a", "b", "late");
    }

    @Test
    void takesItsClaimBackWhenTheClockStepsBack() throws IOException {
        FakeSegment segment = new FakeSegment(dir, ID);
        poll();
        now -= 3000;
        segment.write("logged after the step");

        assertThat(tailer.follow(log).readUpTo()).isLessThan(now);
        segment.mark();
        assertThat(poll().readUpTo()).isEqualTo(now);
    }

    @Test
    void neverClaimsToHaveReadPastAWriteThatEndsAfterTheNextSegmentBegan() throws IOException {
        FakeSegment older = new FakeSegment(dir, ID).write("a").mark();
        new FakeSegment(dir, ID + 1).write("b").mark();
        poll();
        older.write("late");
        long writtenAt = now;
        now += 100;

        assertThat(tailer.poll(log).readUpTo()).isLessThanOrEqualTo(writtenAt);
    }

    @Test
    void neverClaimsToHaveReadPastAnUnmarkedEntry() throws IOException {
        FakeSegment segment = new FakeSegment(dir, ID);
        long idle = poll().readUpTo();
        assertThat(idle).isEqualTo(now);

        segment.write("a");
        assertThat(poll().readUpTo()).isEqualTo(idle);
        long firstSeen = now;
        assertThat(poll().readUpTo()).isEqualTo(idle);
        segment.mark().write("b");
        assertThat(poll().readUpTo()).isEqualTo(idle);
        segment.mark().write("c");
        assertThat(poll().readUpTo()).as("it advances under constant writes").isEqualTo(firstSeen);
    }

    /** The header has 20 bytes, a marker 8, and an entry 8 before its body and 4 after. */
    @ParameterizedTest
    @CsvSource({
        "14, header, ''",
        "19, header, ''",
        "20, sync marker, c",
        "27, sync marker, c",
        "28, size, c",
        "35, size, c",
        "36, entry fails its checksum, bc",
        "40, entry fails its checksum, bc"
    })
    void reportsEachFailedChecksumAndReadsOn(int position, String problem, String survivors) throws IOException {
        FakeSegment segment = new FakeSegment(dir, ID)
                .write("a", "b")
                .mark()
                .write("c")
                .mark()
                .complete()
                .flip(position, 0x40);

        assertThat(poll().done()).containsExactly(segment.name);
        assertThat(log.damage).singleElement().asString().contains(problem);
        assertThat(String.join("", log.texts())).isEqualTo(survivors);
    }

    @Test
    void aHeaderThatIsNoJsonUnderASoundChecksumIsDamage() throws IOException {
        FakeSegment segment = new FakeSegment(dir, new SegmentName(7, ID), "{\"compress")
                .write("a")
                .mark()
                .complete();

        assertThat(poll().done()).containsExactly(segment.name);
        assertThat(log.damage).singleElement().asString().contains("header");
    }

    @Test
    void noFlippedBitPassesUnnoticedOrInventsAnEntry() throws IOException {
        FakeSegment segment = new FakeSegment(dir, ID)
                .write("a", "b")
                .mark()
                .write("c")
                .mark()
                .complete();
        for (int bit = 0; bit < segment.end() * 8; bit++) {
            segment.flip(bit / 8, 1 << (bit % 8));
            reopen(Map.of(), AHEAD);
            assertThat(poll().done()).as("bit %d", bit).hasSize(1);
            assertThat(log.damage).as("bit %d", bit).isNotEmpty();
            assertThat(log.texts()).isSubsetOf(List.of("a", "b", "c")).doesNotHaveDuplicates();
            segment.flip(bit / 8, 1 << (bit % 8));
        }
    }

    @ParameterizedTest
    @CsvSource({"27", "45", "49"})
    void waitsForUnsyncedBytesThatFailACheck(int position) throws IOException {
        FakeSegment segment = new FakeSegment(dir, ID).write("a", "b").mark().flip(position, 1);
        assertThat(poll().readUpTo()).isZero();
        poll();
        segment.flip(position, 1);
        poll();

        assertThat(log.texts()).containsExactly("a", "b");
        assertThat(log.damage).isEmpty();
    }

    @Test
    void endsAReplayedSegmentAtItsBlankTailAndReportsATornOne() throws IOException {
        new FakeSegment(dir, ID).write("a").mark().write("never marked").replayed();
        FakeSegment torn =
                new FakeSegment(dir, ID + 1).write("b", "lost").mark().replayed();
        Arrays.fill(torn.bytes.array(), 41, torn.end(), (byte) 0);
        torn.save();

        assertThat(poll().done()).hasSize(2);
        assertThat(log.texts()).containsExactly("a", "b");
        assertThat(log.damage).hasSize(1);
    }

    @Test
    void finishesAnIncompleteSegmentOnlyOnceCassandraHasLetGoOfIt(@TempDir Path commitLog) throws IOException {
        FakeSegment crashed = new FakeSegment(dir, ID).write("a").mark().sync();
        Path link = Files.createLink(commitLog.resolve("link"), crashed.path);
        new FakeSegment(dir, ID + 5).write("b").mark();
        for (int i = 0; i < 10; i++) {
            assertThat(poll().done()).isEmpty();
        }
        Files.delete(link);
        assertThat(poll().done()).isEmpty();
        now += TailedSegment.ABANDONED_AFTER_MILLIS;
        assertThat(poll().done()).containsExactly(crashed.name);
    }

    @Test
    void readsToTheEndOfASegmentThatCassandraRemovesAndThenForgetsIt() throws IOException {
        FakeSegment segment = new FakeSegment(dir, ID);
        poll();
        Files.delete(segment.write("a").mark().path);

        assertThat(poll().positions()).isEmpty();
        assertThat(log.texts()).containsExactly("a");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "9; {}; version 9",
                "7; {\"encCipher\":\"AES\"}; encrypted",
                "8; {\"compressionClass\":\"com.example.Squeeze\"}; com.example.Squeeze"
            })
    void refusesByName(int version, String parameters, String named) throws IOException {
        new FakeSegment(dir, new SegmentName(version, ID), parameters)
                .write("a")
                .mark();

        assertThatThrownBy(this::poll).isInstanceOf(SetupException.class).hasMessageContaining(named);
    }

    @ParameterizedTest
    @CsvSource({"LZ4Compressor", "SnappyCompressor", "DeflateCompressor", "ZstdCompressor"})
    void reportsCompressedSectionsThatAreGarbageOrClaimAHugeSize(String compressor) throws IOException {
        FakeSegment segment =
                new FakeSegment(dir, new SegmentName(8, ID), "{\"compressionClass\":\"" + compressor + "\"}");
        segment.write("not a block").mark();
        int second = segment.end();
        segment.write("nor this").mark().flip(second + 8, 0x7f).replayed();

        assertThat(poll().done()).hasSize(1);
        assertThat(log.damage).containsExactly("a section does not decompress", "a sync marker fails its check");
        assertThat(log.mutations).isEmpty();
    }
}
