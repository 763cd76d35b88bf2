package io.tailrace.agent.sstable;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.tables.TableName;
import io.tailrace.core.types.Column;
import io.tailrace.core.types.NativeType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** <b>Bounded:</b> the reader runs in a JVM of its own with a heap of 32 MB. */
@ExtendWith(WrittenFiles.Shared.class)
class SmallHeapIT {
    @TempDir
    Path dir;

    @Test
    void readsAPartitionLargerThanTheHeap(WrittenFiles written) throws Exception {
        assertThat(read(written.filesOf("broad"), 2)).contains("200 changes");
    }

    @Test
    void mergesThousandsOfFilesThatAllOverlap(WrittenFiles written) throws Exception {
        assertThat(read(written.filesOf("slim"), 3000)).contains("20 changes");
    }

    @Test
    void refusesARowThatWouldFillTheHeap(WrittenFiles written) throws Exception {
        assertThat(read(written.filesOf("heavy"), 1))
                .contains("-Data.db: the row at byte", "larger heap")
                .doesNotContain("OutOfMemory");
    }

    private String read(List<Path> files, int copies) throws Exception {
        Path output = dir.resolve("output");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Reading.class.getName(),
                String.valueOf(copies)));
        files.forEach(file -> command.add(file.toString()));
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
        } finally {
            process.destroyForcibly();
        }
        return Files.readString(output);
    }

    /** Merges the given files, each as many times over as the first argument says. */
    static final class Reading {
        private Reading() {}

        public static void main(String[] arguments) throws IOException {
            List<Path> files = new ArrayList<>();
            for (int copy = Integer.parseInt(arguments[0]); copy > 0; copy--) {
                List.of(arguments).subList(1, arguments.length).forEach(file -> files.add(Path.of(file)));
            }
            List<Column> columns = List.of(
                    new Column("k", NativeType.INT, Column.Kind.PARTITION_KEY, 0, false, 1),
                    new Column("c", NativeType.INT, Column.Kind.CLUSTERING, 0, false, 1),
                    new Column("v", NativeType.TEXT, Column.Kind.REGULAR, -1, false, 1));
            TableDefinition table =
                    new TableDefinition(new TableName("ks", "t"), new UUID(0, 0), columns, List.of(), Set.of(), 0, 1);
            int changes = 0;
            SnapshotReader reader = SnapshotReader.open(files, table, Ranges.everything("Murmur3Partitioner"), null);
            while (reader.next() != null) {
                changes++;
            }
            System.out.println(changes + " changes");
        }
    }
}
