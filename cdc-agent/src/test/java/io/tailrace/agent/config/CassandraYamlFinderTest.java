package io.tailrace.agent.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CassandraYamlFinderTest {
    @TempDir
    Path root;

    private Path yamlIn(String folder) throws IOException {
        return Files.writeString(Files.createDirectories(root.resolve(folder)).resolve("cassandra.yaml"), "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"etc/cassandra", "etc/cassandra/conf", "opt/cassandra/conf"})
    void aPackagesFileIsFound(String folder) throws IOException {
        Path file = yamlIn(folder);

        assertThat(CassandraYamlFinder.find(Map.of("CASSANDRA_HOME", root.toString()), root))
                .isEqualTo(file);
    }

    @Test
    void theEnvironmentCountsFirst() throws IOException {
        yamlIn("etc/cassandra");
        Path inHome = yamlIn("home/conf");
        Path inConf = yamlIn("elsewhere");
        String home = root.resolve("home").toString();

        assertThat(CassandraYamlFinder.find(Map.of("CASSANDRA_HOME", home), root))
                .isEqualTo(inHome);
        assertThat(CassandraYamlFinder.find(
                        Map.of(
                                "CASSANDRA_HOME",
                                home,
                                "CASSANDRA_CONF",
                                inConf.getParent().toString()),
                        root))
                .isEqualTo(inConf);
    }

    @Test
    void aLinkToTheSameFileIsNoSecondOne() throws IOException {
        Path file = yamlIn("etc/cassandra");
        Files.createSymbolicLink(
                Files.createDirectories(root.resolve("opt/cassandra")).resolve("conf"), file.getParent());

        assertThat(CassandraYamlFinder.find(Map.of(), root)).isEqualTo(file);
    }

    @Test
    void noFileAndTwoFilesAreRefusedWithThePlaces() throws IOException {
        assertThatThrownBy(() -> CassandraYamlFinder.find(Map.of(), root))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll(
                        "cassandra.config is not set",
                        "there is no",
                        root.resolve("etc/cassandra").toString());

        Path first = yamlIn("etc/cassandra");
        Path second = yamlIn("opt/cassandra/conf");

        assertThatThrownBy(() -> CassandraYamlFinder.find(Map.of(), root))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("several", first.toString(), second.toString());
    }
}
