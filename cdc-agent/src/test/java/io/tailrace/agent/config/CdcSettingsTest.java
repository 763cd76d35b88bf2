package io.tailrace.agent.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CdcSettingsTest {
    @TempDir
    Path dir;

    private CdcSettings read(String yaml, Map<String, String> running) throws IOException {
        Path file = Files.writeString(dir.resolve("cassandra.yaml"), "cdc_enabled: true\n" + yaml);
        return CdcSettings.of(new CassandraYaml(file), running, dir);
    }

    @Test
    void theLimitIsReadInBothSpellingsOrFollowsTheDisk() throws IOException {
        assertThat(read("cdc_total_space: 8GiB", Map.of())).isEqualTo(new CdcSettings(8L << 30, true, true));
        assertThat(read("cdc_total_space_in_mb: 512", Map.of()).limitBytes()).isEqualTo(512L << 20);
        assertThat(read("cdc_total_space: 0MiB", Map.of()).limitBytes())
                .isEqualTo(Math.min(4L << 30, Files.getFileStore(dir).getTotalSpace() / 8));
    }

    @Test
    void whatTheNodeRunsWithCountsOverItsFile() throws IOException {
        Map<String, String> running =
                Map.of("cdc_total_space", "64MiB", "cdc_block_writes", "false", "cdc_on_repair_enabled", "false");
        assertThat(read("cdc_total_space: 8GiB\ncdc_block_writes: true", running))
                .isEqualTo(new CdcSettings(64L << 20, false, false));
    }
}
