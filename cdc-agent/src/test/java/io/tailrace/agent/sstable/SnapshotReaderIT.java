package io.tailrace.agent.sstable;

import static io.tailrace.agent.sstable.WrittenFiles.EVERYTHING;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.agent.decode.Facts;
import io.tailrace.agent.sstable.OwnedRanges.Range;
import io.tailrace.agent.sstable.WrittenFiles.Snapshot;
import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.merge.Change;
import io.tailrace.core.merge.Change.RowChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our merge of a real node's files must be exactly Cassandra's own. */
@ExtendWith(WrittenFiles.Shared.class)
class SnapshotReaderIT {
    private final WrittenFiles written;

    SnapshotReaderIT(WrittenFiles written) {
        this.written = written;
    }

    @TestFactory
    Stream<DynamicTest> agreesWithCassandra() {
        return DynamicTest.stream(written.snapshots.stream(), Snapshot::toString, snapshot -> {
            Facts ours = new Facts();
            snapshot.read().forEach(change -> ours.add(snapshot.table(), change));
            List<String> theirs = written.facts(snapshot);
            assertThat(ours.lines.stream().sorted().toList())
                    .as("%s", snapshot)
                    .isNotEmpty()
                    .containsExactlyElementsOf(theirs.stream().sorted().toList());
            assertThat(partitions(ours.lines)).isEqualTo(partitions(theirs));
        });
    }

    private static List<String> partitions(List<String> facts) {
        return facts.stream().map(fact -> fact.split(" ", 3)[1]).distinct().toList();
    }

    @Test
    void theFilesCoverEveryFormatAndCompression() throws IOException {
        List<Path> files = written.snapshot("mixed", "da").files();
        List<String> kinds = new ArrayList<>();
        for (Path file : files) {
            Path info = Path.of(file.toString().replace("Data.db", "CompressionInfo.db"));
            byte[] bytes = Files.exists(info) ? Files.readAllBytes(info) : new byte[2];
            kinds.add(file.getFileName().toString().substring(0, 2) + " "
                    + ByteString.wrap(bytes).hex().substring(4, 4 + 2 * bytes[1]));
        }
        for (String format : WrittenFiles.FORMATS) {
            WrittenFiles.COMPRESSIONS.forEach(compression -> assertThat(kinds)
                    .contains(format + " "
                            + ByteString.utf8(compression.getOrDefault("class", ""))
                                    .hex()));
        }
        assertThat(files.stream().map(Path::getParent).distinct())
                .as("data directories")
                .hasSize(2);
        assertThat(written.snapshot("mixed", "compacted").files()).hasSizeLessThan(3);
    }

    @Test
    void aDeletionComesFirstAndStaticCellsComeWithTheFirstLiveRow() throws IOException {
        int afterDeadRows = 0;
        int alone = 0;
        for (Snapshot snapshot : written.snapshots) {
            long now = Instant.now().getEpochSecond();
            for (List<Change> partition :
                    snapshot.read().stream().collect(groupingBy(Change::key)).values()) {
                assertThat(partition.subList(1, partition.size()))
                        .noneMatch(Change.PartitionDeletion.class::isInstance);
                List<RowChange> rows = partition.stream()
                        .filter(RowChange.class::isInstance)
                        .map(RowChange.class::cast)
                        .toList();
                int dead = (int) rows.stream()
                        .takeWhile(row -> !row.row().isLive(column -> true, now))
                        .count();
                for (int i = 0; i < rows.size(); i++) {
                    if (!rows.get(i).statics().isEmpty()) {
                        boolean isAlone = rows.get(i).clustering() == null;
                        assertThat(i).as("%s", snapshot).isEqualTo(isAlone ? rows.size() - 1 : dead);
                        assertThat(isAlone).isEqualTo(dead == rows.size());
                        alone += isAlone ? 1 : 0;
                        afterDeadRows += !isAlone && dead > 0 ? 1 : 0;
                    }
                }
            }
        }
        assertThat(alone).isPositive();
        assertThat(afterDeadRows).isPositive();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"mixed nb", "mixed da", "mixed compacted", "tallies da", "nested da", "ranges da", "scalars da"})
    void resumesExactlyFromEveryCursor(String name) throws IOException {
        Snapshot snapshot = written.snapshot(name.split(" ", 2)[0], name.split(" ", 2)[1]);
        List<Path> files = new ArrayList<>(snapshot.files());
        Collections.reverse(files);
        List<Change> all = snapshot.read();
        double fraction = 0;
        SnapshotReader reader = SnapshotReader.open(snapshot.files(), snapshot.table(), EVERYTHING, null);
        assertThat(reader.fractionRead()).isZero();
        for (int returned = 0; returned <= all.size(); returned++) {
            // Enough to reach the next partition, from where nothing depends on the cursor.
            SnapshotReader resumed = SnapshotReader.open(files, snapshot.table(), EVERYTHING, reader.cursor());
            assertThat(resumed.cursor()).isEqualTo(reader.cursor());
            assertThat(resumed.fractionRead()).isEqualTo(reader.fractionRead()).isBetween(fraction, 1.0);
            for (int i = returned; i <= Math.min(all.size(), returned + 80); i++) {
                assertThat(resumed.next()).isEqualTo(i < all.size() ? all.get(i) : null);
            }
            fraction = reader.fractionRead();
            reader.next();
        }
        assertThat(reader.fractionRead()).isEqualTo(1);
        assertThat(snapshot.read(EVERYTHING, reader.cursor())).isEmpty();
    }

    @Test
    void refusesACursorThatIsNotItsOwn() throws IOException {
        Snapshot snapshot = written.snapshot("mixed", "nb");
        Snapshot first = snapshot.of(snapshot.files().subList(0, 2));
        SnapshotReader reader = SnapshotReader.open(first.files(), first.table(), EVERYTHING, null);
        reader.next();
        String cursor = reader.cursor();
        assertThatThrownBy(() -> snapshot.of(snapshot.files().subList(1, 3)).read(EVERYTHING, cursor))
                .isInstanceOf(InvalidCursorException.class)
                .hasMessageContaining("other files");
        for (String bad : List.of("", "1:", "1:?", "2" + cursor.substring(1), cursor + "AA", cursor.substring(0, 8))) {
            assertThatThrownBy(() -> first.read(EVERYTHING, bad)).isInstanceOf(InvalidCursorException.class);
        }
    }

    @Test
    void anEmptyTableIsReadAtOnce() throws IOException {
        SnapshotReader reader =
                SnapshotReader.open(List.of(), written.snapshot("mixed", "nb").table(), EVERYTHING, null);
        assertThat(reader.next()).isNull();
        assertThat(reader.fractionRead()).isEqualTo(1);
    }

    @Test
    void ownershipAgreesWithCassandrasTokens() throws IOException {
        Map<String, List<String[]>> rings =
                written.tokens().stream().map(line -> line.split(" ", -1)).collect(groupingBy(words -> words[0]));
        assertThat(rings).hasSize(3);
        rings.forEach((partitioner, ring) -> {
            for (int after = 0; after < ring.size(); after++) {
                for (int width : List.of(1, 7, ring.size())) {
                    Range range = new Range(ring.get(after)[2], ring.get((after + width) % ring.size())[2]);
                    OwnedRanges owned = OwnedRanges.of(partitioner, List.of(range));
                    for (int step = 1; step <= ring.size(); step++) {
                        ByteString key =
                                ByteString.wrap(HexFormat.of().parseHex(ring.get((after + step) % ring.size())[1]));
                        assertThat(Ranges.keysIn(owned).test(key))
                                .as("%s %s %s", partitioner, range, key)
                                .isEqualTo(step <= width);
                    }
                }
            }
        });
    }

    @Test
    void leavesOutPartitionsThatAreNotOwned() throws IOException {
        Snapshot snapshot = written.snapshot("mixed", "da");
        List<Change> all = snapshot.read();
        for (Range half : List.of(new Range("0", "" + Long.MIN_VALUE), new Range("" + Long.MIN_VALUE, "0"))) {
            OwnedRanges owned = OwnedRanges.of("Murmur3Partitioner", List.of(half));
            assertThat(snapshot.read(owned, null))
                    .isNotEmpty()
                    .hasSizeLessThan(all.size())
                    .isEqualTo(all.stream()
                            .filter(change ->
                                    Ranges.keysIn(owned).test(change.key().raw()))
                            .toList());
        }
        assertThat(snapshot.read(OwnedRanges.of("Murmur3Partitioner", List.of()), null))
                .isEmpty();
    }
}
