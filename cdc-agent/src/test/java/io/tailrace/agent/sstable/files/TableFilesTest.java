package io.tailrace.agent.sstable.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableFilesTest {
    @Test
    void theLastRecordBeforeTheEndOfALogCounts(@TempDir Path folder) throws IOException {
        Files.createFile(folder.resolve("nb-1-big-Data.db"));
        Files.createFile(folder.resolve("nb-2-big-Data.db"));
        Files.writeString(
                folder.resolve("nb_txn_compaction_7.log"),
                "REMOVE:[" + folder + "/nb-1-big-,1700,8][11]\nCOMMIT:[,0,0][12]\n");
        Files.writeString(
                folder.resolve("nb_txn_stream_8.log"), "ADD:[" + folder + "/nb-2-big-,0,8][13]\nABORT:[,0,0][14]\n");

        assertThat(TableFiles.list(List.of(folder)).live()).isEmpty();
    }

    @Test
    void aCompactionCountsFromItsCommitInAnyDataDirectory(@TempDir Path one, @TempDir Path other) throws IOException {
        List<Path> folders = List.of(one, other, one.resolve("absent"));
        Path input = Files.createFile(one.resolve("nb-1-big-Data.db"));
        Path output = Files.createFile(other.resolve("nb-2-big-Data.db"));
        String records = "ADD:[" + other + "/nb-2-big-,0,8][11]\nREMOVE:[" + one + "/nb-1-big-,1700,8][12]\n";
        String log = "nb_txn_compaction_7.log";
        Files.writeString(one.resolve(log), records);
        Files.writeString(other.resolve(log), records);
        assertThat(TableFiles.list(folders)).isEqualTo(new TableFiles(List.of(input), true, false));

        Files.writeString(one.resolve(log), records + "COMMIT:[,0,0][13]\n");
        assertThat(TableFiles.list(folders)).isEqualTo(new TableFiles(List.of(output), true, false));
    }
}
