package io.tailrace.admin.kafka;

import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.control.ControlLog;
import io.tailrace.pipeline.control.ControlRecord;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.clocks.Deadline;
import io.tailrace.support.errors.SetupException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;

/** Sends requests to a running pipeline through its control topic, and waits for its stages. */
public final class PipelineClient implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(5);

    private final PipelineSettings settings;
    private final Topics topics;
    private final ControlLog control;
    private final ConsumerLag lag;

    /** @throws SetupException if the prefix has no topics, which opening them would create */
    public PipelineClient(PipelineSettings settings) {
        try (KafkaView kafka = new KafkaView(settings)) {
            if (!kafka.isRepartitioning()) {
                kafka.requireControlTopic();
            }
        }
        this.settings = settings;
        this.topics = Topics.open(settings);
        try {
            this.control = ControlLog.read(settings);
            this.lag = new ConsumerLag(settings, FETCH_TIMEOUT);
        } catch (RuntimeException e) {
            topics.close();
            throw e;
        }
    }

    public PipelineSettings settings() {
        return settings;
    }

    public Topics topics() {
        return topics;
    }

    public ControlLog control() {
        return control;
    }

    public ConsumerGroups groups() {
        return new ConsumerGroups(topics.admin());
    }

    public void request(List<ControlRecord> requests) {
        send(
                settings,
                requests.stream()
                        .flatMap(request -> request.records(topics.names(), topics.partitions()).stream())
                        .toList());
    }

    /** Returns once Kafka has them all. */
    public static void send(PipelineSettings settings, List<ProducerRecord<byte[], byte[]>> records) {
        try (Producer<byte[], byte[]> producer = KafkaClients.producer(settings)) {
            for (Future<?> answer : records.stream().map(producer::send).toList()) {
                answer.get();
            }
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException | KafkaException e) {
            throw KafkaView.failure("write to Kafka", e);
        }
    }

    /** Where a topic ends, open transactions included. */
    public Map<TopicPartition, Long> ends(String topic) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        topics.offsets().ends(topic).forEach(end -> ends.put(new TopicPartition(topic, ends.size()), end));
        return ends;
    }

    /** Whether a group has read every committed record before these ends. */
    public boolean hasRead(String group, Map<TopicPartition, Long> ends) {
        return hasRead(groups().offsets(group), ends);
    }

    public boolean hasRead(ConsumerGroups.Offsets offsets, Map<TopicPartition, Long> ends) {
        try {
            return lag.between(offsets, ends).isEmpty();
        } catch (TimeoutException behindAnOpenTransaction) {
            return false;
        }
    }

    /** Returns whether the condition came to hold in time. The control topic is read meanwhile. */
    public boolean await(Duration timeout, BooleanSupplier condition) {
        Deadline deadline = Deadline.after(timeout);
        while (!condition.getAsBoolean()) {
            if (deadline.hasPassed()) {
                return false;
            }
            control.poll(POLL);
        }
        return true;
    }

    @Override
    public void close() {
        lag.close();
        control.close();
        topics.close();
    }
}
