package io.tailrace.admin.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.admin.kafka.PipelineClient;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.kafka.TopicLogReader;
import io.tailrace.pipeline.topics.TopicNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Carries the statuses of stopped and dropped tables over to a new control topic, since no source says them again. They wait
 * in the marker topic, which outlasts an interruption.
 */
record StoppedTables(PipelineSettings settings, TopicNames names) {
    void save(ControlLog control) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (TableName table : control.tables()) {
            if (control.capturers(table).isEmpty()) {
                var definition = control.newest(table).orElseThrow().table();
                control.reports(table).forEach((node, last) -> {
                    ControlRecord status =
                            new ControlRecord.Status(node, definition, last.generation(), last.snapshot(), last.stop());
                    if (last.stop() != null && last.tableId().equals(definition.id())) {
                        records.add(new ProducerRecord<>(
                                names.repartition(), 0, status.key().getBytes(UTF_8), status.value()));
                    }
                });
            }
        }
        PipelineClient.send(settings, records);
    }

    void restore(int partitions) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (TopicLogReader reader = new TopicLogReader(settings, names.repartition(), Map.of(0, 0L))) {
            reader.readToEnd(saved -> ControlRecord.parse(saved.key(), saved.value())
                    .ifPresent(status -> records.addAll(status.records(names, partitions))));
        }
        PipelineClient.send(settings, records);
    }
}
