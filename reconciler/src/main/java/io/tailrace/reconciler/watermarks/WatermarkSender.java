package io.tailrace.reconciler.watermarks;

import static java.util.Objects.requireNonNull;

import io.tailrace.pipeline.watermarks.Watermark;
import io.tailrace.pipeline.watermarks.WatermarkFormat;
import io.tailrace.reconciler.output.TaskOutput;
import io.tailrace.reconciler.process.Environment;
import io.tailrace.registry.RegistryUnavailableException;
import io.tailrace.registry.SchemaRejectedException;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.errors.SetupException;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Writes one task's records to the watermark topic, in its transaction. <b>Harmless:</b> rows flow without that topic. */
final class WatermarkSender {
    private final Environment environment;
    private final int task;
    private final TaskOutput out;
    private final String topic;
    private final Interval retries = new Interval(Duration.ofSeconds(5));
    private @Nullable WatermarkFormat format;
    private int partition;
    private String refusal = "";

    WatermarkSender(Environment environment, int task, TaskOutput out) {
        this.environment = environment;
        this.task = task;
        this.out = out;
        this.topic = environment.names().watermarks();
    }

    /** Makes the topic and registers its schemas, once: the loss of the topic ends the task. Returns whether it can send. */
    boolean open() {
        if (format == null && retries.tick(environment.clock().millis())) {
            try {
                partition = task % environment.topics().ensureWatermarkTopic().partitions();
                format = new WatermarkFormat(environment.registry(), topic);
                refusal = "";
            } catch (SetupException | SchemaRejectedException | RegistryUnavailableException e) {
                refusal = "No watermark can be published. " + e.getMessage();
                environment.monitor().warn("No watermark can be published", e.getMessage());
            }
        }
        return format != null;
    }

    /** The topic and the reason, while it cannot be used. */
    Map<String, String> blocked() {
        return refusal.isEmpty() ? Map.of() : Map.of(topic, refusal);
    }

    void send(Watermark mark) {
        WatermarkFormat open = requireNonNull(format);
        out.send(new ProducerRecord<>(topic, partition, open.key(mark.key()), open.value(mark)));
    }

    void withdraw(Watermark.Key key) {
        out.send(new ProducerRecord<>(topic, partition, requireNonNull(format).key(key), null));
    }
}
