package io.tailrace.agent.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tailrace.agent.tables.Tables;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.support.errors.SetupException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files as operators write them. Nothing here connects to anything. */
class AgentSettingsTest {
    @TempDir
    Path dir;

    private AgentSettings settings(String extra) throws IOException {
        return AgentSettings.load(Files.writeString(dir.resolve("agent.properties"), """
                topic.prefix=cdc
                kafka.bootstrap.servers=unused.invalid:9092
                schema.registry.url=http://unused.invalid
                cassandra.config=cassandra.yaml
                """ + extra));
    }

    private CassandraYaml yaml(String text) throws IOException {
        return new CassandraYaml(Files.writeString(dir.resolve("cassandra.yaml"), text.replace("\\n", "\n")));
    }

    private static void assertRefused(ThrowingCallable call, String words) {
        assertThatThrownBy(call)
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("\n")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cdc_enabled: false | Set cdc_enabled: true",
                "cluster_name: x | Set cdc_enabled: true",
                "just words | holds no settings",
                "a: 1\\npassword: hunter2: x | line 2 is not valid YAML",
                "cdc_enabled: true\\ncdc_raw_directory: /no/such/cdc_raw | no cdc_raw folder at /no/such/cdc_raw",
                "cdc_enabled: true\\ncdc_raw_directory: data/cdc_raw | cassandra.cdc.raw.dir",
                "cdc_enabled: true\\ntransparent_data_encryption_options: {enabled: true} | encrypts the commit log",
                "cdc_enabled: true\\ncommitlog_compression: [{class_name: Squeeze}] | compressed with Squeeze"
            })
    void refusesANodeThatCannotBeCaptured(String text, String words) throws IOException {
        AgentSettings settings = settings("");
        assertRefused(
                () -> {
                    CassandraYaml yaml = yaml(text);
                    yaml.requireReadableLog();
                    settings.cdcRaw(yaml);
                },
                words);
    }

    @Test
    void namesWhatIsMissing() throws IOException {
        AgentSettings settings = settings("");
        assertRefused(settings::yaml, "There is no file");
        assertRefused(settings::stateDir, "offset.backing.store.dir is not set");
    }

    @Test
    void readsTheNamesOfEveryReleaseInAnyEncodingThatYamlAllows() throws IOException {
        CassandraYaml old =
                yaml("commitlog_sync_period_in_ms: 500\\ncommitlog_segment_size_in_mb: 128\\nrpc_address: 0.0.0.0");
        assertThat(old.syncPeriod()).isEqualTo(Duration.ofMillis(500));
        assertThat(old.segmentBytes()).isEqualTo(128 << 20);
        assertThat(old.nativeAddress().getAddress().isLoopbackAddress()).isTrue();
        assertThat(old.broadcastNativeAddress()).isEmpty();
        assertThat(yaml("rpc_address: 0.0.0.0\nbroadcast_rpc_address: 127.0.0.7")
                        .broadcastNativeAddress())
                .contains("127.0.0.7:9042");

        String text =
                "commitlog_sync_period: 2s\r\nlisten_address: 127.0.0.2\r\nrpc_address:\r\nnative_transport_port: '9'\r\ncommitlog_disk_access_mode: auto\r\n";
        CassandraYaml recent =
                new CassandraYaml(Files.writeString(dir.resolve("windows.yaml"), text, StandardCharsets.UTF_16));
        assertThat(recent.nativeAddress()).isEqualTo(new InetSocketAddress("127.0.0.2", 9));
        assertThat(settings("").tailOptions(recent).hiddenFor()).isGreaterThan(Duration.ofSeconds(2));
        assertThat(settings("").tailOptions(old).hiddenFor()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "commitlog_sync_period_in_ms: 60000, commitlog_segment_size_in_mb: 1024",
        "commitlog_sync_period: 60000ms, commitlog_segment_size: 1024MiB",
        "commitlog_sync_period: \"1m\" # quoted, commitlog_segment_size: 1GiB"
    })
    void oldAndNewSpellingsMeanTheSame(String period, String size) throws IOException {
        CassandraYaml yaml = yaml("\uFEFFcdc_enabled: false\r\n" + period + " \r\n" + size
                + "\r\ncdc_enabled: True\r\ncommitlog_sync: Periodic");

        yaml.requireReadableLog();
        assertThat(yaml.syncPeriod()).isEqualTo(Duration.ofMinutes(1));
        assertThat(yaml.segmentBytes()).isEqualTo(1 << 30);
    }

    @ParameterizedTest
    @CsvSource({
        "/etc/cassandra/cassandra.yaml, /var/lib/cassandra/cdc_raw",
        "/etc/cassandra/conf/cassandra.yaml, /var/lib/cassandra/cdc_raw",
        "/opt/cassandra/conf/cassandra.yaml, /opt/cassandra/data/cdc_raw"
    })
    void cdcRawIsWhereEachKindOfInstallationHasIt(Path yaml, Path cdcRaw) {
        assertThat(CassandraYaml.defaultCdcRaw(yaml)).isEqualTo(cdcRaw);
    }

    @Test
    void readsTheLimitOfCdcRawInEitherSpelling() throws IOException {
        assertThat(yaml("cdc_total_space: 2GiB").cdcTotalBytes(dir)).isEqualTo(2L << 30);
        assertThat(yaml("cdc_total_space_in_mb: 64").cdcTotalBytes(dir)).isEqualTo(64 << 20);
        assertThat(yaml("cdc_total_space: 0MiB").cdcTotalBytes(dir))
                .isEqualTo(Math.min(4L << 30, Files.getFileStore(dir).getTotalSpace() / 8));
    }

    @Test
    void whatTheNodeRunsWithCountsOverItsFile() throws IOException {
        CassandraYaml file = yaml("cdc_total_space: 8GiB");
        CassandraYaml running = file.overriddenBy(
                Map.of("cdc_total_space", "64MiB", "cdc_block_writes", "false", "cdc_on_repair_enabled", "false"));

        assertThat(List.of(file, running))
                .extracting(yaml -> yaml.cdcTotalBytes(dir), CassandraYaml::dropsSegments, CassandraYaml::logsStreams)
                .containsExactly(tuple(8L << 30, false, true), tuple(64L << 20, true, false));
    }

    @ParameterizedTest
    @CsvSource({"'', true", "commit.log.relocation.full.policy=hold, false"})
    void aFullSpoolDropsUnlessItIsToldToHold(String line, boolean drops) throws IOException {
        Files.createDirectory(dir.resolve("cdc_raw"));
        AgentSettings settings = settings(line + "\ncassandra.cdc.raw.dir=cdc_raw\noffset.backing.store.dir=state");

        assertThat(SpoolSettings.of(settings, yaml("cdc_enabled: true")).drops())
                .isEqualTo(drops);
    }

    @ParameterizedTest
    @CsvSource({
        "commit.log.relocation.dir=cdc_raw/spool, outside cdc_raw",
        "commit.log.relocation.dir=state, of its own",
        "commit.log.relocation.full.policy=delete, hold or drop"
    })
    void refusesASpoolThatWouldNotHelp(String line, String words) throws IOException {
        Files.createDirectory(dir.resolve("cdc_raw"));
        AgentSettings settings = settings(line + "\ncassandra.cdc.raw.dir=cdc_raw\noffset.backing.store.dir=state");
        assertRefused(() -> SpoolSettings.of(settings, yaml("cdc_enabled: true")), words);
    }

    @Test
    void selectsTablesByWholeNamesAndExclusionWins() throws IOException {
        CaptureFilter filter = settings("table.include.list=shop.*\ntable.exclude.list=shop.audit")
                .filter();
        assertThat(filter.includes(new TableName("shop", "audit_trail"))).isTrue();
        assertThat(filter.includes(new TableName("shop", "Audit"))).isFalse();
        assertThat(filter.includes(new TableName("other", "shop"))).isFalse();
    }

    @Test
    void findsExclusionsThatMatchNoColumn() throws IOException {
        CaptureFilter filter =
                settings("column.exclude.list=ks.t.k, ks.t.misspelt").filter();

        assertThat(filter.unusedExclusions(List.of(Tables.definition("t", 1))))
                .map(Object::toString)
                .containsExactly("ks.t.misspelt");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "table.exclude.list=*.audit | regular expressions",
                "table.exclude.list=audit | keyspace.table",
                "column.exclude.list=users.email | keyspace.table.column"
            })
    void refusesPatternsThatCouldNeverMatch(String line, String words) throws IOException {
        assertRefused(settings(line)::filter, words);
    }

    @ParameterizedTest
    @CsvSource({"kafka.producer.acks=1, must be all", "kafka.producer.max.request.size=1000, max.event.bytes"})
    void refusesProducerSettingsThatWouldLoseOrBlockChanges(String line, String words) throws IOException {
        AgentSettings settings = settings(line);
        assertRefused(() -> KafkaClients.producer(settings.pipeline()), words);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "datastax-java-driver { password = hunter2 ^ } | line 1",
                "password = hunter2 | no datastax-java-driver section"
            })
    void refusesABadDriverFileWithoutQuotingIt(String text, String words) throws IOException {
        Files.writeString(dir.resolve("driver.conf"), text);
        AgentSettings settings = settings("cassandra.driver.config.file=driver.conf");
        assertRefused(() -> settings.session(yaml("rpc_address: 127.0.0.1")), words);
    }
}
