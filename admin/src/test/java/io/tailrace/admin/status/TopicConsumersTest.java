package io.tailrace.admin.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.connect.ConnectorInfo;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicConsumersTest {
    @ParameterizedTest
    @CsvSource({
        "cdc-rows.*,   io.tailrace.avro.AvroConverter, RUNNING,    running",
        "cdc-rows.*,   their.Converter,                PAUSED,     paused",
        "cdc-rows.*,   io.tailrace.avro.AvroConverter, UNASSIGNED, unassigned",
        "cdc-rowz.*,   io.tailrace.avro.AvroConverter, RUNNING,    no_topics",
        "other-rows.*, io.tailrace.avro.AvroConverter, RUNNING,    none of ours",
        "clicks,       their.Converter,                RUNNING,    none of ours"
    })
    void aConnectorsStateTellsWhetherItReadsOurTables(String regex, String converter, String task, String expected) {
        ConnectorInfo sink = new ConnectorInfo(
                "sink", "sink", Map.of("topics.regex", regex, "value.converter", converter), "RUNNING", List.of(task));

        assertThat(TopicConsumers.connector(sink, List.of("cdc-rows.k.t"), List.of("other-rows.k.t"))
                        .map(reader -> reader.state().toString())
                        .orElse("none of ours"))
                .isEqualTo(expected);
    }
}
