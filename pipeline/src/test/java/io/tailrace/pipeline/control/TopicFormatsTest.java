package io.tailrace.pipeline.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.errors.SetupException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicFormatsTest {
    private static final TopicNames NAMES = new TopicNames("cdc");

    private static Optional<ControlRecord> parse(String key, String value) {
        return ControlRecord.parse(key.getBytes(UTF_8), value.getBytes(UTF_8));
    }

    @ParameterizedTest
    @CsvSource({
        "cdc.ks.T_1, true",
        "cdc-rows.ks.t, false",
        "cdc-control, false",
        "cdc.ks.t.dlq, false",
        "cdc2.ks.t, false"
    })
    void theChangePatternIsStrict(String topic, boolean matches) {
        assertThat(NAMES.changePattern().matcher(topic).matches()).isEqualTo(matches);
    }

    @Test
    void aHeartbeatOfVersionOneGoesToTheFirstPartition() {
        var heartbeat = new Heartbeat(new UUID(0, 1), 20, 10, Set.of(new UUID(0, 2)));
        String stored = "{\"version\":1,\"kind\":\"heartbeat\",\"node\":\"00000000-0000-0000-0000-000000000001\","
                + "\"sent_at_ms\":20,\"caught_up_to_ms\":10,\"peers\":[\"00000000-0000-0000-0000-000000000002\"]}";

        assertThat(heartbeat.value()).asString(UTF_8).isEqualTo(stored);
        assertThat(parse(heartbeat.key(), stored)).contains(heartbeat);
        assertThat(heartbeat.records(NAMES, 3))
                .extracting(ProducerRecord::partition)
                .containsExactly(0);
    }

    @Test
    void aResyncRequestOfVersionOneReadsBack() {
        var request = new ControlRecord.Resync(new TableName("k", "t"), new UUID(0, 1), 2, "asked");
        String stored =
                "{\"version\":1,\"kind\":\"resync\",\"keyspace\":\"k\",\"table\":\"t\",\"table_id\":\"00000000-0000-0000-0000-000000000001\",\"generation\":2,\"reason\":\"asked\"}";

        assertThat(request.value()).asString(UTF_8).isEqualTo(stored);
        assertThat(parse("resync/k.t", stored)).contains(request);
    }

    @Test
    void ignoresUnknownKindsAndRefusesANewerVersionOfAKnownOne() {
        assertThat(parse("later/x", "anything")).isEmpty();
        assertThatThrownBy(() -> parse("heartbeat/x", "{\"version\":2}"))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining("version 2");
        assertThatThrownBy(() -> parse("status/x", "{")).isInstanceOf(IllegalArgumentException.class);
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "524288, 1", "524289, 2"})
    void everyChunkDescribesItsEntryAndSharesItsPartition(int bytes, int chunks) {
        Parked parked = new Parked(Parked.Stage.AGENT, "two\nlines", "ks", "t", "origin", Instant.ofEpochMilli(5));
        var records = parked.records(NAMES, 16, new byte[bytes]);

        assertThat(parked.reason()).isEqualTo("two lines");
        assertThat(records)
                .hasSize(chunks)
                .extracting(ProducerRecord::partition)
                .containsOnly(records.get(0).partition());
        assertThat(Parked.chunk(records.get(chunks - 1).headers()))
                .isEqualTo(new Parked.Chunk(parked, chunks - 1, chunks));
    }

    @Test
    void aReportOfAFilledTopicFromAnEarlierReleaseNamesNoGeneration() {
        TableName table = new TableName("k", "t");
        var report = new ControlRecord.Filled(table, "id", 5, 2, 1);
        byte[] key = report.key().getBytes(StandardCharsets.UTF_8);
        byte[] earlier = """
                {"version":1,"kind":"filled","keyspace":"k","table":"t","topic_id":"id","task":1}""".getBytes(StandardCharsets.UTF_8);

        assertThat(ControlRecord.parse(key, report.value())).contains(report);
        assertThat(ControlRecord.parse(key, earlier)).contains(new ControlRecord.Filled(table, "id", 0, 0, 1));
    }
}
