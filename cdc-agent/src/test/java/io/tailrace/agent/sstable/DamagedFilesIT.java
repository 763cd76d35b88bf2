package io.tailrace.agent.sstable;

import static io.tailrace.agent.sstable.WrittenFiles.EVERYTHING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tailrace.agent.sstable.WrittenFiles.Snapshot;
import io.tailrace.agent.sstable.files.Component;
import io.tailrace.agent.sstable.files.UnreadableSSTableException;
import io.tailrace.core.merge.Change;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** <b>Harmless:</b> a bad file is refused by name, and nothing wrong is returned before. */
@ExtendWith(WrittenFiles.Shared.class)
class DamagedFilesIT {
    private final WrittenFiles written;
    private final Snapshot mixed;
    private final Random random = new Random(1);

    @TempDir
    Path dir;

    DamagedFilesIT(WrittenFiles written) {
        this.written = written;
        this.mixed = written.snapshot("mixed", "da");
    }

    @Test
    void flippedBitsAndTruncationsAreRefused() throws IOException {
        for (Path original : mixed.files()) {
            Path data = copy(original);
            List<Change> sound = mixed.of(List.of(data)).read();
            for (Path component : List.of(data, sibling(data, "Statistics.db"), chunkList(data))) {
                byte[] bytes = Files.readAllBytes(component);
                for (int round = 0; round < 12; round++) {
                    byte[] flipped = bytes.clone();
                    flipped[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
                    Files.write(component, flipped);
                    // The lists of chunks hold numbers that a small file does not depend on.
                    assertRefused(data, component, sound, component.equals(chunkList(data)));
                }
                for (int length : List.of(0, random.nextInt(bytes.length), bytes.length - 1)) {
                    Files.write(component, Arrays.copyOf(bytes, length));
                    assertRefused(data, component, sound, component.equals(sibling(data, "CRC.db")) && length > 7);
                }
                Files.delete(component);
                assertRefused(data, component, sound, false);
                Files.write(component, bytes);
            }
        }
    }

    private void assertRefused(Path data, Path component, List<Change> sound, boolean mayBeHarmless) {
        List<Change> returned = new ArrayList<>();
        Throwable failure = catchThrowable(() -> readInto(returned, data));
        assertThat(returned).as("%s", component).isEqualTo(failure == null ? sound : sound.subList(0, returned.size()));
        if (failure != null || !mayBeHarmless) {
            assertThat(failure)
                    .as("%s", component)
                    .isInstanceOf(UnreadableSSTableException.class)
                    .hasMessageContaining(component.getFileName().toString())
                    .hasMessageContaining("new snapshot");
        }
    }

    private void readInto(List<Change> changes, Path data) throws IOException {
        SnapshotReader reader = SnapshotReader.open(List.of(data), mixed.table(), EVERYTHING, null);
        for (Change change = reader.next(); change != null; change = reader.next()) {
            changes.add(change);
        }
    }

    /** As when a node's memory fails before the checksum is computed. */
    @Test
    void nonsenseUnderASoundChecksumNeverEscapesAsAnotherException() throws IOException {
        List<String> causes = new ArrayList<>();
        for (Path original : mixed.files()) {
            if (Files.exists(sibling(original, "CRC.db"))) {
                Path data = copy(original);
                byte[] bytes = Files.readAllBytes(data);
                for (int round = 0; round < 400; round++) {
                    byte[] garbled = bytes.clone();
                    garbled[random.nextInt(bytes.length)] = (byte) random.nextInt();
                    Files.write(data, garbled);
                    int checksum = Component.checksum(ByteBuffer.wrap(garbled), 0, garbled.length);
                    Files.write(
                            chunkList(data),
                            ByteBuffer.allocate(8)
                                    .putInt(1 << 16)
                                    .putInt(checksum)
                                    .array());
                    try {
                        readInto(new ArrayList<>(), data);
                    } catch (UnreadableSSTableException e) {
                        causes.add(e.getMessage());
                    }
                }
            }
        }
        assertThat(String.join("\n", causes))
                .contains("rows are out of order", "partitions are out of order", "do not add up")
                .doesNotContain("checksum", "longlong", "é");
    }

    @Test
    void theLastCursorBeforeAFailureMissesNothing() throws IOException {
        Snapshot compacted = written.snapshot("mixed", "compacted");
        Path data = copy(compacted.files().get(0));
        Snapshot snapshot = compacted.of(List.of(data));
        List<Change> sound = snapshot.read();
        byte[] bytes = Files.readAllBytes(data);
        byte[] flipped = bytes.clone();
        flipped[bytes.length / 2] ^= 1;
        Files.write(data, flipped);
        List<String> cursors = new ArrayList<>();
        List<Change> returned = new ArrayList<>();
        SnapshotReader reader = SnapshotReader.open(snapshot.files(), snapshot.table(), EVERYTHING, null);
        assertThatThrownBy(() -> {
                    while (returned.size() <= sound.size()) {
                        cursors.add(reader.cursor());
                        returned.add(reader.next());
                    }
                })
                .isInstanceOf(UnreadableSSTableException.class);
        assertThat(returned).isNotEmpty();
        Files.write(data, bytes);

        returned.addAll(snapshot.read(EVERYTHING, cursors.get(cursors.size() - 1)));
        assertThat(returned).isEqualTo(sound);
    }

    @Test
    void unknownVersionsAndPartitionersAreRefusedByName() {
        for (String name : List.of("me-1-big", "ob-1-big", "ca-1-bti", "oa-1-bti")) {
            assertThatThrownBy(mixed.of(List.of(dir.resolve(name + "-Data.db")))::read)
                    .isInstanceOf(UnreadableSSTableException.class)
                    .hasMessageContainingAll(
                            name, "is " + name.substring(5) + " " + name.substring(0, 2), "upgradesstables");
        }
        assertThatThrownBy(() -> mixed.read(Ranges.everything("RandomPartitioner"), null))
                .hasMessageContainingAll("Statistics.db", "Murmur3Partitioner", "RandomPartitioner");
        assertThatThrownBy(() -> Ranges.everything("org.apache.cassandra.dht.OrderPreservingPartitioner"))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("OrderPreservingPartitioner");
    }

    @Test
    void filesThatDoNotFitTheDefinitionAreRefused() {
        assertThatThrownBy(written.snapshot("nested", "da").of(mixed.files())::read)
                .hasMessageContaining("clustering columns");
        assertThatThrownBy(written.snapshot("ranges", "da").of(mixed.files())::read)
                .hasMessageContaining("which ks.ranges lacks");
        assertThatThrownBy(new Snapshot(
                        "",
                        written.early.get("nested"),
                        written.snapshot("nested", "da").files())::read)
                .isInstanceOf(UnreadableSSTableException.class)
                .hasMessageContainingAll("more fields", "agree on its schema");
    }

    private Path copy(Path data) throws IOException {
        try (DirectoryStream<Path> components = Files.newDirectoryStream(
                data.getParent(), sibling(data, "*").getFileName().toString())) {
            for (Path component : components) {
                Files.copy(component, dir.resolve(component.getFileName()));
            }
        }
        return dir.resolve(data.getFileName());
    }

    private static Path chunkList(Path data) {
        return sibling(data, Files.exists(sibling(data, "CRC.db")) ? "CRC.db" : "CompressionInfo.db");
    }

    private static Path sibling(Path data, String component) {
        return Path.of(data.toString().replace("Data.db", component));
    }
}
