package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.oracle.IcebergJson;
import io.tailrace.oracle.TableContents;
import io.tailrace.oracle.TablePair;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** PyIceberg and DuckDB, in one Python process that stays, because they take seconds to load. */
final class PythonReaders implements AutoCloseable {
    static final List<String> NAMES = List.of("PyIceberg", "DuckDB");

    private final Process python;

    PythonReaders() throws IOException {
        python = new ProcessBuilder(System.getenv("TAILRACE_PYTHON"), "src/test/python/read_iceberg.py")
                .redirectError(Path.of("target/read_iceberg.log").toFile())
                .start();
    }

    /** For each reader, the source's table beside what that finds in the folder. */
    List<TablePair> compare(TableContents source, Path folder) {
        JsonNode answer = ask(folder);
        return NAMES.stream()
                .map(reader -> {
                    JsonNode found = answer.required(reader);
                    assertThat(found.isArray())
                            .as("%s reads %s: %s", reader, folder, found)
                            .isTrue();
                    List<List<String>> rows = found.valueStream()
                            .map(row -> IcebergJson.literals(row, source.columns()))
                            .toList();
                    return new TablePair(
                            reader,
                            folder.toString(),
                            source,
                            new TableContents(source.name(), source.columns(), rows),
                            0,
                            "");
                })
                .toList();
    }

    private synchronized JsonNode ask(Path folder) {
        try {
            python.outputWriter(UTF_8).append(folder + "\n").flush();
            String line = python.inputReader(UTF_8).readLine();
            assertThat(line)
                    .as("Python's answer: see it/target/read_iceberg.log")
                    .isNotNull();
            return new ObjectMapper().readTree(line);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        python.destroy();
    }
}
