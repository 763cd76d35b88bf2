package io.tailrace.scylla.offsets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.core.tables.TableName;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * The offsets that the first release handed to Connect open whole. The sample has a line for each: the JSON of its
 * partition, a tab, and that of the offset. It is never written again: {@code -Dsample=RELEASE} adds one.
 */
class ReleasedOffsetsTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Path SAMPLES = Path.of("src/test/resources/samples");
    private static final TableName TABLE = new TableName("shop", "Orders");
    private static final long TIME = 1_800_000_000_000L;
    private static final List<SliceCheckpoint> SLICES = List.of(
            new SliceCheckpoint(
                    new UUID(1, 2),
                    new UUID(3, 4),
                    86_400_000,
                    5,
                    TIME,
                    TIME + 6,
                    true,
                    Long.MIN_VALUE + 1,
                    new GapMarks(TIME, (TIME + 6) * 1000, TIME + 6, false)),
            new SliceCheckpoint(
                    new UUID(1, 2),
                    new UUID(3, 4),
                    0,
                    1,
                    0,
                    TIME,
                    false,
                    0,
                    new GapMarks(0, TIME * 1000, TIME, false)));

    @Test
    void eachIsFoundUnderItsPartitionAndMeansWhatItDid() throws IOException {
        for (int slice = 0; slice < SLICES.size(); slice++) {
            assertThat(StoredOffset.read(released(slice))).isEqualTo(SLICES.get(slice));
        }
    }

    @Test
    void aNewerVersionIsRefusedByName() throws IOException {
        Map<String, Object> offset = released(0);
        offset.put("version", 2);

        assertThatThrownBy(() -> StoredOffset.read(offset))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("version 2", "Upgrade Tailrace");
    }

    @Test
    @EnabledIfSystemProperty(named = "sample", matches = ".+")
    void writeSample() throws IOException {
        List<String> lines = new ArrayList<>();
        for (int slice = 0; slice < SLICES.size(); slice++) {
            lines.add(partition(slice) + "\t" + JSON.writeValueAsString(StoredOffset.of(SLICES.get(slice))));
        }
        Files.write(
                Files.createDirectories(SAMPLES).resolve(System.getProperty("sample") + ".txt"),
                lines,
                StandardOpenOption.CREATE_NEW);
    }

    /** Connect looks an offset up by its partition's bytes. */
    private static Map<String, Object> released(int slice) throws IOException {
        Map<String, String> stored = new HashMap<>();
        for (String line : Files.readAllLines(SAMPLES.resolve("0.1.0.txt"))) {
            String[] parts = line.split("\t", 2);
            stored.put(parts[0], parts[1]);
        }
        assertThat(stored).containsKey(partition(slice));
        return JSON.readValue(stored.get(partition(slice)), new TypeReference<>() {});
    }

    private static String partition(int slice) throws IOException {
        return JSON.writeValueAsString(StoredOffset.partition(TABLE, slice));
    }
}
