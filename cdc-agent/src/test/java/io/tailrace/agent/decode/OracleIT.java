package io.tailrace.agent.decode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.api.core.CqlSession;
import io.tailrace.agent.Cql;
import io.tailrace.agent.commitlog.CommitLogTailer;
import io.tailrace.agent.commitlog.segment.Recorder;
import io.tailrace.agent.commitlog.segment.SegmentFolders;
import io.tailrace.agent.commitlog.segment.TailOptions;
import io.tailrace.cql.NodeSession;
import io.tailrace.sandbox.Sandbox;
import io.tailrace.sandbox.SandboxOptions;
import io.tailrace.sandbox.layout.Part;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Our reader, tailing a real node, must find exactly what Cassandra's own reader finds in the same segments. */
class OracleIT {
    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"7; commitlog_sync: periodic", "8; commitlog_sync: periodic"})
    void agreesOnBothVersions(int version, String setting) throws Exception {
        compare(version, setting);
    }

    @ParameterizedTest
    @EnabledIfSystemProperty(named = "tailrace.allModes", matches = "true")
    @CsvSource(
            delimiter = ';',
            value = {
                "7; commitlog_compression: [{class_name: LZ4Compressor}]",
                "8; commitlog_compression: [{class_name: SnappyCompressor}]",
                "7; commitlog_compression: [{class_name: DeflateCompressor}]",
                "8; commitlog_compression: [{class_name: ZstdCompressor}]",
                "8; commitlog_disk_access_mode: direct"
            })
    void agreesInOtherModes(int version, String setting) throws Exception {
        compare(version, setting);
    }

    private void compare(int version, String setting) throws Exception {
        SandboxOptions options = Sandbox.in(dir.resolve("sandbox"))
                .only(Part.CASSANDRA)
                .setting(Part.CASSANDRA, "storage_compatibility_mode", version == 7 ? "CASSANDRA_4" : "NONE")
                .setting(Part.CASSANDRA, "commitlog_segment_size", "1MiB")
                .setting(Part.CASSANDRA, "commitlog_sync_period", "1000ms")
                .setting(Part.CASSANDRA, setting.split(": ", 2)[0], setting.split(": ", 2)[1]);
        Recorder log = new Recorder();
        try (Sandbox sandbox = options.start();
                CqlSession cql = Cql.connect(sandbox);
                NodeSession node =
                        new NodeSession(sandbox.endpoints().cassandra().get(0), null)) {
            Path folder = sandbox.folder("cassandra-1");
            TailOptions tail = new TailOptions(true, Duration.ZERO, 1 << 20);
            try (CommitLogTailer tailer = new CommitLogTailer(
                    new SegmentFolders(folder.resolve("cdc_raw"), Files.createDirectories(folder.resolve("spool"))),
                    Map.of(),
                    tail,
                    InstantSource.system())) {
                for (String statement : EveryWrite.statements(version == 8)) {
                    cql.execute(statement);
                    tailer.poll(log);
                }
                await().atMost(Duration.ofSeconds(60)).pollInSameThread().until(() -> {
                    tailer.poll(log);
                    return log.texts().stream().anyMatch(body -> body.contains("the last write"));
                });
            }
            Layouts layouts = new Layouts(node.tables().stream()
                    .map(table -> new TableLayout(table.definition(), table.cdc()))
                    .toList());
            sandbox.kill("cassandra-1");

            Facts facts = new Facts();
            for (byte[] body : log.mutations) {
                assertThat(MutationDecoder.decode(
                                ByteBuffer.wrap(body),
                                layouts,
                                (table, change) -> facts.add(
                                        table.definition(), EveryWrite.withoutDropped(table.definition(), change))))
                        .isInstanceOf(MutationDecoder.Plain.class);
            }
            assertThat(log.damage).isEmpty();
            assertThat(log.segments).hasSizeGreaterThan(2).allMatch(segment -> segment.version() == version);
            assertThat(facts.lines).hasSizeGreaterThan(500).containsExactlyInAnyOrderElementsOf(oracle(folder));
            survivesGarbling(log.mutations, layouts);
        }
    }

    private List<String> oracle(Path node) throws IOException, InterruptedException {
        Path segments = Files.move(node.resolve("cdc_raw"), dir.resolve("segments"));
        Path facts = dir.resolve("facts.txt");
        CassandraJvm.runOracle(node, dir, "segments", segments.toString(), facts.toString());
        return Files.readAllLines(facts);
    }

    /** Whatever the bytes, the decoder answers with an outcome: it neither throws nor allocates past its input. */
    private static void survivesGarbling(List<byte[]> mutations, Layouts layouts) {
        Random random = new Random(1);
        int stuck = 0;
        for (byte[] body : mutations) {
            for (int round = 0; round < 300 && body.length < 5000; round++) {
                byte[] garbled =
                        Arrays.copyOf(body, random.nextBoolean() ? body.length : 1 + random.nextInt(body.length));
                garbled[random.nextInt(garbled.length)] = (byte) random.nextInt();
                stuck += MutationDecoder.decode(ByteBuffer.wrap(garbled), layouts, (table, change) -> {})
                                instanceof MutationDecoder.Undecodable
                        ? 1
                        : 0;
            }
        }
        assertThat(stuck).isPositive();
    }
}
