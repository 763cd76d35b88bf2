package io.tailrace.reconciler.task;

import java.lang.reflect.Constructor;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.AlterConfigsResult;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.DescribeConfigsResult;
import org.apache.kafka.clients.admin.DescribeTopicsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.clients.admin.internals.CoordinatorKey;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.internals.KafkaFutureImpl;

/** Topics in memory, behind the few calls of an admin client and a consumer that a task makes. It holds committed records only. */
public final class MemoryKafka {
    private static final int BATCH = 8;

    private record Topic(Uuid id, Map<String, String> config, List<List<ConsumerRecord<byte[], byte[]>>> logs) {}

    /** The reconciler's group. */
    public final Map<TopicPartition, Long> committed = new HashMap<>();

    /** How many partitions were asked for their ends, by topic. */
    public final Map<String, Integer> asked = new HashMap<>();

    /** How many records consumers have been given, by topic. */
    public final Map<String, Integer> polled = new HashMap<>();

    Runnable afterPoll = () -> {};
    Runnable afterRetentionChange = () -> {};

    private final Map<String, Topic> topics = new HashMap<>();
    private final Map<TopicPartition, Long> starts = new HashMap<>();
    private int made;

    public void create(String name, int partitions, Map<String, String> config) {
        List<List<ConsumerRecord<byte[], byte[]>>> logs = new ArrayList<>();
        IntStream.range(0, partitions).forEach(number -> logs.add(new ArrayList<>()));
        topics.putIfAbsent(name, new Topic(new Uuid(7, ++made), new HashMap<>(config), logs));
    }

    void delete(String name) {
        topics.remove(name);
        Stream.of(starts, committed)
                .forEach(map -> map.keySet().removeIf(where -> where.topic().equals(name)));
    }

    /** Deletes all that a partition holds. */
    public void deleteRecords(String topic, int partition) {
        TopicPartition where = new TopicPartition(topic, partition);
        starts.put(where, end(where));
    }

    boolean has(String topic) {
        return topics.containsKey(topic);
    }

    int partitions(String topic) {
        return topics.get(topic).logs().size();
    }

    String id(String topic) {
        return topics.get(topic).id().toString();
    }

    public Map<String, String> config(String topic) {
        return topics.get(topic).config();
    }

    public void append(ProducerRecord<byte[], byte[]> sent) {
        var log = topics.get(sent.topic()).logs().get(sent.partition());
        var record = new ConsumerRecord<>(sent.topic(), sent.partition(), log.size(), sent.key(), sent.value());
        sent.headers().forEach(record.headers()::add);
        log.add(record);
    }

    /** Empty for a topic that does not exist. */
    List<ConsumerRecord<byte[], byte[]>> read(TopicPartition where, long from) {
        return has(where.topic())
                ? List.copyOf(log(where)
                        .subList((int) Math.max(from, start(where)), log(where).size()))
                : List.of();
    }

    public List<ConsumerRecord<byte[], byte[]>> read(String topic) {
        return IntStream.range(0, has(topic) ? topics.get(topic).logs().size() : 0)
                .mapToObj(number -> read(new TopicPartition(topic, number), 0))
                .flatMap(List::stream)
                .toList();
    }

    private List<ConsumerRecord<byte[], byte[]>> log(TopicPartition where) {
        return topics.get(where.topic()).logs().get(where.partition());
    }

    long start(TopicPartition where) {
        return starts.getOrDefault(where, 0L);
    }

    long end(TopicPartition where) {
        return log(where).size();
    }

    Consumer<byte[], byte[]> consumer() {
        return new MockConsumer<>("earliest") {
            @Override
            public synchronized ConsumerRecords<byte[], byte[]> poll(Duration wait) {
                Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> batch = new HashMap<>();
                for (TopicPartition where : assignment()) {
                    var records =
                            read(where, position(where)).stream().limit(BATCH).toList();
                    seek(where, Math.max(position(where), start(where)) + records.size());
                    polled.merge(where.topic(), records.size(), Integer::sum);
                    batch.put(where, records);
                }
                afterPoll.run();
                return new ConsumerRecords<>(batch, Map.of());
            }

            @Override
            public synchronized Map<TopicPartition, Long> beginningOffsets(Collection<TopicPartition> partitions) {
                return each(partitions, MemoryKafka.this::start);
            }

            @Override
            public synchronized Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
                return each(partitions, MemoryKafka.this::end);
            }
        };
    }

    Admin admin() {
        return (Admin) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Admin.class},
                (proxy, method, arguments) -> answer(
                        method.getName(),
                        arguments == null ? null : arguments[0],
                        arguments != null && isTrial(arguments[arguments.length - 1])));
    }

    private static boolean isTrial(Object options) {
        return (options instanceof CreateTopicsOptions create && create.shouldValidateOnly())
                || (options instanceof AlterConfigsOptions alter && alter.shouldValidateOnly());
    }

    @SuppressWarnings("unchecked")
    private Object answer(String call, Object argument, boolean isTrial) throws ReflectiveOperationException {
        return switch (call) {
            case "listTopics" ->
                result(
                        ListTopicsResult.class,
                        KafkaFuture.completedFuture(each(
                                topics.keySet(),
                                name -> new TopicListing(name, topics.get(name).id(), false))));
            case "describeTopics" ->
                result(
                        DescribeTopicsResult.class,
                        null,
                        each((Collection<String>) argument, name -> ifExists(name, () -> describe(name))));
            case "describeConfigs" ->
                result(
                        DescribeConfigsResult.class,
                        each(
                                (Collection<ConfigResource>) argument,
                                topic -> ifExists(topic.name(), () -> configOf(topic))));
            case "createTopics" -> {
                NewTopic topic = ((Collection<NewTopic>) argument).iterator().next();
                if (!isTrial) {
                    create(topic.name(), topic.numPartitions(), topic.configs());
                }
                var made = new CreateTopicsResult.TopicMetadataAndConfig(
                        Uuid.ZERO_UUID, topic.numPartitions(), 3, new Config(List.of()));
                yield result(CreateTopicsResult.class, Map.of(topic.name(), KafkaFuture.completedFuture(made)));
            }
            case "incrementalAlterConfigs" -> {
                if (!isTrial) {
                    ((Map<ConfigResource, Collection<AlterConfigOp>>) argument).forEach(this::alter);
                }
                yield result(AlterConfigsResult.class, Map.of());
            }
            case "listOffsets" -> {
                var request = (Map<TopicPartition, OffsetSpec>) argument;
                yield new ListOffsetsResult(each(
                        request.keySet(), where -> ifExists(where.topic(), () -> offset(where, request.get(where)))));
            }
            case "listConsumerGroupOffsets" -> {
                var offsets = each(committed.keySet(), where -> new OffsetAndMetadata(committed.get(where)));
                yield result(
                        ListConsumerGroupOffsetsResult.class,
                        Map.of(
                                CoordinatorKey.byGroupId((String) ((Map<?, ?>) argument)
                                        .keySet()
                                        .iterator()
                                        .next()),
                                KafkaFuture.completedFuture(offsets)));
            }
            default -> throw new UnsupportedOperationException(call);
        };
    }

    private TopicDescription describe(String name) {
        List<TopicPartitionInfo> partitions = IntStream.range(
                        0, topics.get(name).logs().size())
                .mapToObj(number -> new TopicPartitionInfo(number, null, List.of(), List.of()))
                .toList();
        return new TopicDescription(
                name, false, partitions, Set.of(), topics.get(name).id());
    }

    private Config configOf(ConfigResource topic) {
        return new Config(config(topic.name()).entrySet().stream()
                .map(entry -> new ConfigEntry(
                        entry.getKey(),
                        entry.getValue(),
                        ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG,
                        false,
                        false,
                        List.of(),
                        ConfigEntry.ConfigType.STRING,
                        null))
                .toList());
    }

    private void alter(ConfigResource topic, Collection<AlterConfigOp> changes) {
        changes.stream()
                .map(AlterConfigOp::configEntry)
                .forEach(entry -> config(topic.name()).put(entry.name(), entry.value()));
        if (changes.stream().anyMatch(change -> change.configEntry().name().equals("delete.retention.ms"))) {
            afterRetentionChange.run();
        }
    }

    private ListOffsetsResult.ListOffsetsResultInfo offset(TopicPartition where, OffsetSpec which) {
        asked.merge(where.topic(), which instanceof OffsetSpec.LatestSpec ? 1 : 0, Integer::sum);
        long offset = which instanceof OffsetSpec.EarliestSpec ? start(where) : end(where);
        return new ListOffsetsResult.ListOffsetsResultInfo(offset, 0, Optional.empty());
    }

    private <T> KafkaFuture<T> ifExists(String topic, Supplier<T> answer) {
        KafkaFutureImpl<T> future = new KafkaFutureImpl<>();
        if (has(topic)) {
            future.complete(answer.get());
        } else {
            future.completeExceptionally(new UnknownTopicOrPartitionException(topic));
        }
        return future;
    }

    private static <K, V> Map<K, V> each(Collection<K> keys, Function<K, V> value) {
        return keys.stream().collect(Collectors.toMap(key -> key, value));
    }

    /** Kafka keeps the constructors of most results to itself. */
    private static Object result(Class<?> type, Object... parts) throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        return constructor.newInstance(parts);
    }
}
