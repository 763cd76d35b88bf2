package io.tailrace.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.agent.commitlog.CommitLogTailer;
import io.tailrace.agent.commitlog.segment.FakeSegment;
import io.tailrace.agent.commitlog.segment.Recorder;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.agent.decode.Compression;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** One completed segment for each compressor, and a plain one. An input's first byte says which of them it replaces. */
final class FuzzedSegments {
    private static final List<String> ENTRIES = List.of("first", "second".repeat(8), "third", "fourth".repeat(8));

    private final List<FakeSegment> segments = new ArrayList<>();
    private final List<byte[]> seeds = new ArrayList<>();
    private final Path spool;

    FuzzedSegments(Path dir) throws IOException {
        spool = Files.createDirectory(dir.resolve("spool"));
        add(new FakeSegment(Files.createDirectory(dir.resolve("plain")), 1));
        for (Compression compression : Compression.values()) {
            add(new FakeSegment(Files.createDirectory(dir.resolve(compression.name())), 1, compression));
        }
    }

    private void add(FakeSegment segment) throws IOException {
        for (String entry : ENTRIES) {
            segment.write(entry).mark();
        }
        byte[] file = Files.readAllBytes(segment.complete().path);
        // Only a plain segment is longer than what was written.
        int length = segments.isEmpty() ? file.length : segment.end();
        seeds.add(ByteBuffer.allocate(1 + length)
                .put((byte) segments.size())
                .put(file, 0, length)
                .array());
        segments.add(segment);
    }

    List<byte[]> seeds() {
        return seeds;
    }

    boolean check(byte[] input) throws IOException {
        FakeSegment segment = segments.get(Math.floorMod(input[0], segments.size()));
        Files.write(segment.path, Arrays.copyOfRange(input, 1, input.length));
        Recorder log = new Recorder();
        try (CommitLogTailer tailer = new CommitLogTailer(
                new SegmentFolders(segment.path.getParent(), spool),
                Map.of(),
                new TailOptions(true, Duration.ZERO, 1 << 20),
                InstantSource.system())) {
            // A garbled length can spend a poll's budget, and each poll takes at least one section.
            int polls = 0;
            while (tailer.poll(log).done().isEmpty()) {
                assertThat(++polls).as("polls of a completed segment").isLessThan(input.length);
            }
        } catch (SetupException unknownVersionOrCompressor) {
            return false;
        }
        assertThat(log.texts()).isSubsetOf(ENTRIES);
        // An index that equals the file's length is that of a replay, which ends at a blank marker for Cassandra too.
        if (log.damage.isEmpty() && input.length - 1 != segment.plainEnd()) {
            assertThat(log.texts()).as("nothing is skipped in silence").containsAll(ENTRIES);
        }
        return log.damage.isEmpty();
    }
}
