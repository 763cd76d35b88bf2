package io.tailrace.verifier.compare;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.core.tables.TableDefinition;
import io.tailrace.core.types.Column;
import io.tailrace.events.RowImage;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.SetupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.InterruptException;

/** Asks things of the agents and the reconciler, through the control topic. */
record RepairRequests(PipelineSettings settings, Topics topics) {
    /** Of keys in one request, which spells each byte twice. */
    private static final int REQUEST_BYTES = 128 << 10;

    /** Has the reconciler emit what it holds of each row again. */
    void askToRepeat(TableDefinition table, List<RowImage> keys) {
        List<ControlRecord> requests = new ArrayList<>();
        int from = 0;
        long bytes = 0;
        for (int i = 0; i < keys.size(); i++) {
            for (Column column : table.primaryKey()) {
                bytes += 16
                        + Objects.requireNonNullElse(keys.get(i).valueOf(column), ByteString.EMPTY)
                                .size();
            }
            if (bytes >= REQUEST_BYTES || i == keys.size() - 1) {
                requests.add(new ControlRecord.Repair(table.name(), table.id(), keys.subList(from, i + 1)));
                from = i + 1;
                bytes = 0;
            }
        }
        send(requests);
    }

    void send(List<ControlRecord> requests) {
        try (Producer<byte[], byte[]> producer = KafkaClients.producer(settings)) {
            List<Future<RecordMetadata>> sent = requests.stream()
                    .flatMap(request -> request.records(topics.names(), topics.partitions()).stream())
                    .map(producer::send)
                    .toList();
            for (Future<RecordMetadata> answer : sent) {
                answer.get();
            }
        } catch (ExecutionException e) {
            throw new SetupException(
                    "Kafka did not take the request (" + e.getMessage() + "). Check this client's right to write "
                            + topics.names().control() + ".",
                    e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
