package io.tailrace.agent.commitlog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.agent.commitlog.segment.EntryHandler;
import io.tailrace.agent.commitlog.segment.FakeSegment;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.SegmentName;
import io.tailrace.agent.commitlog.segment.TailOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ReadAheadGuardTest {
    private static final TailOptions OPTIONS = new TailOptions(true, Duration.ZERO, 1 << 20);

    enum AgentEnd {
        NONE,
        STOPPED,
        KILLED
    }

    @TempDir
    Path dir;

    private SegmentFolders folders;
    private FakeSegment segment;
    private ReadAheadGuard agent;
    private int synced;
    private int losses;

    @BeforeEach
    void publishAheadOfTheSync() throws IOException {
        folders = new SegmentFolders(
                Files.createDirectory(dir.resolve("raw")), Files.createDirectory(dir.resolve("spool")));
        segment = new FakeSegment(folders.cdcRaw(), 5000).write("synced").mark().sync();
        Files.createLink(dir.resolve("in-commitlog"), segment.path);
        synced = segment.end();
        segment.write("ahead").mark();
        start();
        try (CommitLogTailer tailer = new CommitLogTailer(folders, Map.of(), OPTIONS, InstantSource.system())) {
            tailer.poll(agent.around(sender()));
        }
    }

    private EntryHandler sender() {
        return new EntryHandler() {
            @Override
            public void beforeEntries() {}

            @Override
            public void mutation(SegmentName name, long position, ByteBuffer body) {
                agent.beforeSend();
            }

            @Override
            public void damage(SegmentName name, long position, String problem, ByteBuffer bytes) {}
        };
    }

    private void start() throws IOException {
        agent = new ReadAheadGuard(dir, folders, OPTIONS, () -> losses++);
    }

    private void end(AgentEnd how) throws IOException {
        if (how == AgentEnd.STOPPED) {
            agent.close();
        }
        if (how != AgentEnd.NONE) {
            start();
        }
    }

    private void crashNode(boolean losesTail) throws IOException {
        byte[] bytes = Files.readAllBytes(segment.path);
        Arrays.fill(bytes, losesTail ? synced : bytes.length, bytes.length, (byte) 0);
        Files.write(segment.path, bytes);
        Files.delete(dir.resolve("in-commitlog"));
    }

    private int lossesAfterReviews() throws IOException {
        agent.review();
        start();
        agent.review();
        return losses;
    }

    @ParameterizedTest
    @CsvSource({"NONE,true,1", "STOPPED,true,1", "KILLED,true,1", "NONE,false,0", "STOPPED,false,0", "KILLED,false,1"})
    void aCrashIsALossUnlessAllThatWasSentIsKnownToBeThere(AgentEnd how, boolean losesTail, int expected)
            throws IOException {
        crashNode(losesTail);
        segment.replayed();
        end(how);

        assertThat(lossesAfterReviews()).isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource
    void aSegmentThatTheNodeUnlinksAtItsStartIsALoss(AgentEnd how) throws IOException {
        crashNode(true);
        Files.delete(segment.path);
        end(how);

        assertThat(lossesAfterReviews()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void aCleanStopOfTheNodeIsNoLoss(AgentEnd how) throws IOException {
        segment.complete();
        Files.delete(dir.resolve("in-commitlog"));
        end(how);

        assertThat(lossesAfterReviews()).isZero();
    }

    @Test
    void aSegmentThatARunningNodeUnlinksWhileItIsReadIsNoLoss() throws IOException {
        segment.complete();
        FakeSegment recycled =
                new FakeSegment(folders.cdcRaw(), 5001).write("a").mark();
        Files.delete(recycled.path);
        agent.around(sender()).mutation(recycled.name, 28, ByteBuffer.allocate(0));

        assertThat(lossesAfterReviews()).isZero();
    }

    @Test
    void whatWasSyncedNeedsNoResyncWhenBothDie() throws IOException {
        segment.sync();
        agent.review();
        crashNode(false);
        segment.replayed();
        start();

        assertThat(lossesAfterReviews()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"true,1", "false,0"})
    void anAgentThatDiedAloneLearnsHowFarItMayHaveCome(boolean losesTail, int expected) throws IOException {
        start();
        agent.review();
        crashNode(losesTail);

        assertThat(lossesAfterReviews()).isEqualTo(expected);
    }
}
