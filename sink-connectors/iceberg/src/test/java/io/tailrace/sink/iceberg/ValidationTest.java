package io.tailrace.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.sink.iceberg.settings.IcebergSettings;
import io.tailrace.sink.iceberg.settings.PartitionTerm;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationTest {
    @TempDir
    Path folder;

    private List<String> problems(String... more) {
        Map<String, String> settings =
                new HashMap<>(Map.of("connection.url", folder.toString(), "topics.regex", "cdc-rows\\..*"));
        for (int i = 0; i < more.length; i += 2) {
            settings.put(more[i], more[i + 1]);
        }
        return new IcebergSinkConnector()
                .validate(settings).configValues().stream()
                        .flatMap(value -> value.errorMessages().stream())
                        .toList();
    }

    @Test
    void icebergsOwnPropertiesAndTablesOfAnyNamePass() {
        assertThat(problems(
                        "connection.url", "file://" + folder + "/my%20lake/",
                        "iceberg.table.write.metadata.metrics.column.email", "none",
                        "table.name.format.shop.filters", "lake.shop.filters",
                        "partition.by.shop.fields", "day(at)"))
                .isEmpty();
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            connection.url | lake | whole path
            connection.url | file://data/lake | whole path
            connection.url | https://me:secret@127.0.0.1 | Move the login
            connection.url | jdbc:postgresql://127.0.0.1/lake?password=secret | Move the login
            connection.url | gs://bucket/lake | iceberg.catalog.type
            connection.url | /dev/null/lake | no folder
            table.name.format | ${table} | namespace.table
            table.name.format | ${keyspace}.${topic} | only ${keyspace} and ${table}
            table.name.format.shop.t | a.b/../c | letters, digits
            partition.by.shop.t | day(at) week(at) | "day(at) week(at)"
            partition.by | day(at) | partition.by.<keyspace>.<table>
            commit.interval.ms | 10 | at least 1000
            iceberg.control.commit.interval-ms | 5000 | Use commit.interval.ms
            """)
    void aMistakeIsNamed(String setting, String value, String message) {
        assertThat(problems(setting, value))
                .anyMatch(problem -> problem.contains(message))
                .noneMatch(problem -> problem.contains("secret"));
    }

    @Test
    void partitioningIsReadAsSparkAndTrinoWriteIt() {
        IcebergSettings settings = new IcebergSettings(Map.of(
                "connection.url",
                "/lake",
                "partition.by.shop.t",
                " Days( At ),\u00a0bucket(16, id),truncate(\"a \"\"b\"\", c\", 4) , region, "));

        assertThat(settings.partitioning().get("shop.t"))
                .containsExactly(
                        new PartitionTerm("at", "day"),
                        new PartitionTerm("id", "bucket[16]"),
                        new PartitionTerm("a \"b\", c", "truncate[4]"),
                        new PartitionTerm("region", "identity"));
    }
}
