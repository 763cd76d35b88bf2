package io.tailrace.sink.common.worker;

import io.tailrace.pipeline.policy.FillingMark;
import io.tailrace.sink.common.worker.WorkerAccess.Content;
import io.tailrace.sink.common.worker.WorkerAccess.Span;
import io.tailrace.sink.common.worker.WorkerAccess.TopicFacts;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the identity, the settings and the ends of row topics. */
final class TopicLookup {
    private static final Logger LOG = LoggerFactory.getLogger(TopicLookup.class);
    private static final int DEADLINE_MILLIS = 5000;

    /** No reconciler makes a topic with less. */
    private static final Duration LEAST_RETENTION = Duration.ofDays(1);

    private record Settings(Duration retention, Content content) {}

    private final Admin admin;
    private @Nullable String cluster;
    private boolean hasWarned;

    TopicLookup(Map<String, Object> client) {
        Map<String, Object> settings = new HashMap<>(client);
        settings.put("request.timeout.ms", DEADLINE_MILLIS);
        settings.put("default.api.timeout.ms", DEADLINE_MILLIS);
        admin = Admin.create(settings);
    }

    Map<String, TopicFacts> look(Set<TopicPartition> wanted) {
        cluster = cluster != null ? cluster : answer(admin.describeCluster().clusterId());
        if (cluster == null) {
            return Map.of();
        }
        Set<String> names = wanted.stream().map(TopicPartition::topic).collect(Collectors.toSet());
        var descriptions = admin.describeTopics(names).topicNameValues();
        var configs = admin.describeConfigs(
                        names.stream().map(TopicLookup::resource).toList())
                .values();
        Map<String, TopicFacts> topics = new HashMap<>();
        for (String name : names) {
            TopicDescription topic = answer(Objects.requireNonNull(descriptions.get(name)));
            Settings config = settings(name, Objects.requireNonNull(configs.get(resource(name))));
            if (topic != null && config != null) {
                String id = topic.topicId().toString();
                int partitions = topic.partitions().size();
                topics.put(
                        name,
                        new TopicFacts(cluster, id, partitions, config.retention(), config.content(), new HashMap<>()));
            }
        }
        addSpans(topics, wanted);
        return topics;
    }

    private void addSpans(Map<String, TopicFacts> topics, Set<TopicPartition> wanted) {
        List<TopicPartition> partitions = wanted.stream()
                .filter(each -> topics.containsKey(each.topic())
                        && each.partition() < topics.get(each.topic()).partitions())
                .toList();
        ListOffsetsResult starts = offsets(partitions, OffsetSpec.earliest());
        ListOffsetsResult ends = offsets(partitions, OffsetSpec.latest());
        for (TopicPartition partition : partitions) {
            var start = answer(starts.partitionResult(partition));
            var end = answer(ends.partitionResult(partition));
            if (start != null && end != null) {
                Objects.requireNonNull(topics.get(partition.topic()))
                        .spans()
                        .put(partition.partition(), new Span(start.offset(), end.offset()));
            }
        }
    }

    private ListOffsetsResult offsets(List<TopicPartition> partitions, OffsetSpec which) {
        return admin.listOffsets(
                partitions.stream().collect(Collectors.toMap(each -> each, each -> which)),
                new ListOffsetsOptions(IsolationLevel.READ_COMMITTED));
    }

    private @Nullable Settings settings(String topic, KafkaFuture<Config> future) {
        try {
            Config config = future.get();
            long retention = Long.parseLong(
                    config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG).value());
            boolean isWhole = !FillingMark.isIn(config)
                    && config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value().equals(TopicConfig.CLEANUP_POLICY_COMPACT);
            return new Settings(Duration.ofMillis(retention), isWhole ? Content.WHOLE : Content.PARTIAL);
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof AuthorizationException)) {
                return null;
            }
            if (!hasWarned) {
                LOG.warn("The sink lacks DescribeConfigs on {}, and takes it to keep deletes for a day.", topic);
                hasWarned = true;
            }
            return new Settings(LEAST_RETENTION, Content.UNKNOWN);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    private static ConfigResource resource(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }

    private static <T> @Nullable T answer(KafkaFuture<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            LOG.debug("Cannot describe a row topic", e.getCause());
            return null;
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    void close() {
        admin.close(Duration.ZERO);
    }
}
