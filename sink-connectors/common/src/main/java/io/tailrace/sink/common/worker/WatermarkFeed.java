package io.tailrace.sink.common.worker;

import static java.util.stream.Collectors.toSet;

import io.tailrace.pipeline.watermarks.WatermarkLog;
import io.tailrace.support.clocks.Interval;
import io.tailrace.support.errors.SetupException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the partitions of a watermark topic that a task needs, on the task's thread. <b>Harmless:</b> rows flow without it. */
final class WatermarkFeed {
    private static final Logger LOG = LoggerFactory.getLogger(WatermarkFeed.class);
    private static final Duration METADATA_WAIT = Duration.ofSeconds(1);
    private static final Duration RETRY = Duration.ofSeconds(10);

    /** A backlog, as at the start, is read in steps between the task's writes. */
    private static final int POLLS_AT_ONCE = 10;

    private final Map<String, Object> settings;
    private final String topic;
    private final Interval looks = new Interval(Duration.ofSeconds(2));
    private WatermarkLog log = new WatermarkLog();
    private @Nullable Consumer<byte[], byte[]> consumer;
    private int count;
    private String failure = "";
    private long failedAt;

    WatermarkFeed(Map<String, Object> client, String topic) {
        this.topic = topic;
        settings = new HashMap<>(client);
        settings.keySet().removeIf(name -> name.startsWith("group.") || name.startsWith("fetch."));
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        settings.put(ConsumerConfig.METADATA_MAX_AGE_CONFIG, RETRY.toMillis());
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2000);
    }

    Optional<WatermarkLog> readOn(Set<Integer> wanted, long now) {
        if (!failure.isEmpty() && !Interval.hasElapsed(RETRY, failedAt, now)) {
            return Optional.empty();
        }
        try {
            if (consumer == null) {
                consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
            }
            if (looks.tick(now)) {
                countPartitions(consumer);
            }
            read(consumer, wanted);
        } catch (TimeoutException kafkaIsUnavailable) {
            // The task's own consumer reports that.
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException | SetupException e) {
            String reason =
                    e instanceof AuthorizationException ? "Grant the sink Read on it." : String.valueOf(e.getMessage());
            if (!reason.equals(failure)) {
                LOG.warn("Cannot read {}, so the target gets no watermarks. Its rows keep flowing. {}", topic, reason);
            }
            failure = reason;
            failedAt = now;
            close();
        }
        return failure.isEmpty() ? Optional.of(log) : Optional.empty();
    }

    private void countPartitions(Consumer<byte[], byte[]> open) {
        int found = open.partitionsFor(topic, METADATA_WAIT).size();
        if (found != count) {
            // The topic has been made again, and other tasks write to it.
            count = found;
            log = new WatermarkLog();
            open.unsubscribe();
        }
    }

    private void read(Consumer<byte[], byte[]> open, Set<Integer> wanted) {
        Set<TopicPartition> partitions = IntStream.range(0, count)
                .filter(number -> log.hasSharedPartitions() || wanted.stream().anyMatch(each -> each % count == number))
                .mapToObj(number -> new TopicPartition(topic, number))
                .collect(toSet());
        if (!partitions.equals(open.assignment())) {
            open.assign(partitions);
        }
        for (int polls = 0; polls < POLLS_AT_ONCE && !partitions.isEmpty(); polls++) {
            var records = open.poll(Duration.ZERO);
            records.forEach(log::take);
            if (records.isEmpty()) {
                break;
            }
            failure = "";
        }
        // Until a first fetch has told the end, each question about the lag would send a request and log a line.
        partitions.stream()
                .filter(partition -> log.hasTicks(partition.partition()))
                .filter(partition -> open.currentLag(partition).orElse(1) == 0)
                .forEach(partition -> log.reachedEnd(partition.partition()));
    }

    @SuppressWarnings("deprecation") // Its successor is missing from Connect workers before 4.1.
    void close() {
        if (consumer != null) {
            consumer.close(Duration.ZERO);
        }
        consumer = null;
        count = 0;
    }
}
