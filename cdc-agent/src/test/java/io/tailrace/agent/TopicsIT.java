package io.tailrace.agent;

import static io.tailrace.agent.Pipeline.SOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.SetupException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;

class TopicsIT extends RealStack {
    private static final TableName TABLE = new TableName("ks", "t");

    private static String config(Admin admin, String topic, String name) throws Exception {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return admin.describeConfigs(List.of(resource))
                .all()
                .get()
                .get(resource)
                .get(name)
                .value();
    }

    @Test
    void racingProcessesAgreeOnOneCountAndLimitsAreOnlyRaised() throws Exception {
        List<CompletableFuture<Integer>> racers =
                Stream.of(2, 3, 5).map(count -> pipeline.configure("topic.partitions=" + count)).toList().stream()
                        .map(settings -> CompletableFuture.supplyAsync(
                                () -> {
                                    try (Topics topics = Topics.open(settings)) {
                                        topics.ensureRowTopic(TABLE, Duration.ofDays(10));
                                        return topics.partitions();
                                    }
                                },
                                task -> new Thread(task).start()))
                        .toList();
        assertThat(racers.stream().map(CompletableFuture::join).distinct()).hasSize(1);

        PipelineSettings larger = pipeline.configure("max.event.bytes=20000000");
        try (Topics topics = Topics.open(larger);
                Admin admin = Admin.create(larger.clientProperties())) {
            topics.ensureRowTopic(TABLE, Duration.ofDays(1));
            String rows = topics.names().rows("ks", "t");
            SOON.until(() -> Long.parseLong(config(admin, rows, "max.message.bytes")) > 20_000_000);
            assertThat(topics.isFilling(rows)).isTrue();
            topics.markFilled(rows, Duration.ofDays(10));
            topics.ensureRowTopic(TABLE, Duration.ofDays(1));
            SOON.until(() -> config(admin, rows, "delete.retention.ms").equals("864000000"));
            topics.ensureRowTopic(TABLE, Duration.ofDays(20));
            SOON.until(() -> config(admin, rows, "delete.retention.ms").equals("1728000000"));
            assertThat(config(admin, rows, "cleanup.policy")).isEqualTo("compact");
            assertThat(config(admin, topics.ensureChangeTopic("ks", "t"), "cleanup.policy"))
                    .isEqualTo("delete");
        }
    }

    @Test
    void topicsThatABrokerMadeOrSomeoneAlteredAreFixed() throws Exception {
        PipelineSettings settings = pipeline.settings();
        TopicNames names = new TopicNames(settings.topicPrefix());
        try (Admin admin = Admin.create(settings.clientProperties())) {
            admin.createTopics(Stream.of(names.control(), names.parked(), names.changes(TABLE), names.rows(TABLE))
                            .map(name -> new NewTopic(name, 1, (short) 1))
                            .toList())
                    .all()
                    .get();
            admin.createTopics(List.of(new NewTopic(names.changes("ks", "compacted"), 6, (short) 1)
                            .configs(Map.of("cleanup.policy", "compact"))))
                    .all()
                    .get();
            SOON.until(() -> admin.listTopics().names().get().contains(names.changes("ks", "compacted")));
            try (Topics topics = Topics.open(settings)) {
                assertThat(topics.partitions()).isEqualTo(4);
                assertThat(topics.offsets().ends(topics.ensureChangeTopic("ks", "t")))
                        .hasSize(4);
                assertThat(topics.ensureRowTopic(TABLE, Duration.ofDays(1)).partitions())
                        .isEqualTo(4);
                String compacted = topics.ensureChangeTopic("ks", "compacted");
                SOON.until(() -> config(admin, compacted, "cleanup.policy").equals("delete"));
                for (String topic : List.of(names.control(), names.parked(), names.rows(TABLE))) {
                    assertThat(config(admin, topic, "cleanup.policy")).isEqualTo("compact");
                }
                assertThat(topics.isFilling(names.rows(TABLE))).isTrue();
            }

            admin.createPartitions(Map.of(names.control(), NewPartitions.increaseTo(6)))
                    .all()
                    .get();
            SOON.untilAsserted(
                    () -> assertThatThrownBy(() -> Topics.open(settings).close())
                            .isInstanceOf(SetupException.class)
                            .hasMessageContaining("tailrace repartition --partitions 6"));
        }
    }

    @Test
    void aProducerHasNoTopicMade() throws Exception {
        PipelineSettings settings = pipeline.configure("kafka.producer.max.block.ms=1500");
        String topic = new TopicNames(settings.topicPrefix()).changes(TABLE);
        try (Producer<byte[], byte[]> producer = KafkaClients.producer(settings);
                Admin admin = Admin.create(settings.clientProperties())) {
            assertThatThrownBy(() -> producer.partitionsFor(topic)).isInstanceOf(TimeoutException.class);
            assertThat(admin.listTopics().names().get()).doesNotContain(topic);
        }
    }

    @Test
    void namesThatKafkaRefusesGetASuffixThatEveryProcessFinds() {
        PipelineSettings settings = pipeline.settings();
        List<TableName> tables = List.of(
                new TableName("a_b", "c"), new TableName("a", "b_c"), new TableName("k".repeat(48), "t".repeat(222)));
        try (Topics agent = Topics.open(settings);
                Topics reconciler = Topics.open(settings)) {
            List<String> changes = tables.stream()
                    .map(table -> agent.ensureChangeTopic(table.keyspace(), table.table()))
                    .toList();
            assertThat(changes.get(0)).endsWith(".a_b.c");
            assertThat(changes.get(1)).matches(".*[.]a[.]b_c-[0-9a-f]{8}");
            // In the other order, the same table gives way.
            String second =
                    reconciler.ensureRowTopic(tables.get(1), Duration.ofDays(1)).name();
            assertThat(second).matches(".*-rows[.]a[.]b_c-[0-9a-f]{8}");
            assertThat(reconciler
                            .ensureRowTopic(tables.get(0), Duration.ofDays(1))
                            .name())
                    .endsWith("-rows.a_b.c");
            assertThat(reconciler
                            .ensureRowTopic(tables.get(2), Duration.ofDays(1))
                            .name())
                    .hasSize(249);

            agent.admin().delete(List.of(changes.get(0)));
            try (Topics later = Topics.open(settings)) {
                assertThat(later.ensureChangeTopic("a", "b_c")).isEqualTo(changes.get(1));
                assertThat(later.names().rows(tables.get(1))).isEqualTo(second);
            }
        }
    }
}
