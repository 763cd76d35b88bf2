package io.tailrace.pipeline.topics;

import static java.util.stream.Collectors.toMap;

import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.kafka.KafkaUnavailableException;
import io.tailrace.pipeline.policy.FillingMark;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.errors.TailraceException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.slf4j.LoggerFactory;

/**
 * Makes the topics of a prefix, and corrects those that exist. Any number of processes may do so at once.
 *
 * <p>Methods throw {@link KafkaUnavailableException} when asking again may help, and a {@link SetupException}
 * when the operator must act. Each call asks the brokers: callers remember what they have ensured.
 */
public final class Topics implements AutoCloseable {
    private final TopicAdmin admin;
    private final AtomicReference<TopicNames> names;
    private final TopicState control;
    private final TopicWatch watch;

    /** What every change and row topic must take. The control topic shows how much the broker allows. */
    private final int messageBytes;

    private volatile int changelogBytes = Integer.MAX_VALUE;
    private volatile Map<String, String> changelogSettings = Map.of();
    private final Map<TableName, Uuid> changeTopics = new ConcurrentHashMap<>();
    private final Set<Runnable> afterRemake = ConcurrentHashMap.newKeySet();

    /** Ensures the control and parked topics. Its watch looks only when it is asked to. */
    public Topics(TopicAdmin admin) {
        var all = admin.list();
        TopicNames known = new TopicNames(admin.settings().topicPrefix()).among(all);
        if (all.contains(known.repartition())) {
            throw new KafkaUnavailableException(
                    "The partition count is being changed. If tailrace repartition was interrupted, run it again.");
        }
        this.admin = admin;
        this.names = new AtomicReference<>(known);
        this.control = SharedTopics.ensure(admin, known, admin.settings().topicPartitions());
        this.watch = new TopicWatch(admin, names, control.id());
        int wanted = KafkaClients.maxMessageBytes(admin.settings());
        this.messageBytes = Math.min(wanted, admin.widen(known.control(), wanted));
        admin.widen(known.parked(), messageBytes);
        if (maxEventBytes() < admin.settings().maxEventBytes()) {
            LoggerFactory.getLogger(Topics.class)
                    .warn(
                            "{} counts as {}, since Kafka keeps the max.message.bytes of {} at {}",
                            PipelineSettings.MAX_EVENT_BYTES,
                            maxEventBytes(),
                            known.control(),
                            messageBytes);
        }
    }

    /** Connects, ensures the control and parked topics, and starts the watch. */
    public static Topics open(PipelineSettings settings) {
        TopicAdmin admin = TopicAdmin.connect(settings);
        try {
            Topics topics = new Topics(admin);
            topics.watch.start();
            return topics;
        } catch (RuntimeException e) {
            admin.close();
            throw e;
        }
    }

    /** Whether the prefix has been used. It makes no topic. */
    public static boolean exist(PipelineSettings settings) {
        try (TopicAdmin admin = TopicAdmin.connect(settings)) {
            return admin.list().contains(new TopicNames(settings.topicPrefix()).control());
        }
    }

    /** A table's names are settled once its topics have been ensured, here or before this was opened. */
    public TopicNames names() {
        return Objects.requireNonNull(names.get());
    }

    /** The control topic's partition count. Change topics have at least as many, and only so many are used. */
    public int partitions() {
        return control.partitions();
    }

    /** The setting, or less if the broker's policy caps the size of a message. */
    public int maxEventBytes() {
        int wanted = admin.settings().maxEventBytes();
        return messageBytes == KafkaClients.maxMessageBytes(admin.settings())
                ? wanted
                : Math.min(wanted, KafkaClients.roomIn(messageBytes));
    }

    /** The largest value that the changelog takes, once that has been ensured. */
    public int maxStateBytes() {
        return KafkaClients.roomIn(changelogBytes);
    }

    /** Those of its own, once it has been ensured. */
    public Map<String, String> changelogSettings() {
        return changelogSettings;
    }

    /** Makes the changelog if there is none. Streams would ask for the broker's number of replicas, and give up at a policy. */
    public TopicState ensureChangelog(Duration deleteRetention) {
        String topic = names().changelog();
        if (admin.describe(topic).isEmpty()) {
            admin.create(topic, partitions(), TopicPlan.changelog(deleteRetention));
        }
        Config config = TopicAdmin.oncePropagated(topic, () -> Optional.of(admin.config(topic)));
        changelogBytes = TopicAdmin.maxMessageBytes(config);
        changelogSettings = config.entries().stream()
                .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                .collect(toMap(ConfigEntry::name, ConfigEntry::value));
        return TopicAdmin.oncePropagated(topic, () -> admin.describe(topic));
    }

    /** Whether the partition count is being changed, or the control topic has gone. The owner must then open everything again. */
    public boolean isOutdated() {
        return watch.isOutdated();
    }

    /** Ensures that a table's change topic can be written. Returns its name. */
    public String ensureChangeTopic(String keyspace, String table) {
        TableName name = new TableName(keyspace, table);
        TopicState state = ensure(
                name, TopicPlan.changes(partitions()), known -> known.changes(name), names().changesAfterClash(name));
        String topic = names().changes(name);
        require(state.mayWrite(), "write to", topic);
        widen(topic, messageBytes);
        // Waits for every leader. If a new one refuses a first batch and takes the second, the first is stuck.
        TopicAdmin.oncePropagated(topic, () -> Optional.of(offsets().ends(topic)));
        changeTopics.put(name, state.id());
        return topic;
    }

    /** What is to run when a change topic that was deleted has been made again. The caller adds and removes. */
    public Set<Runnable> afterRemake() {
        return afterRemake;
    }

    /** The ids of the change topics that were ensured here. The caller may remove those that it no longer writes. */
    public Map<TableName, Uuid> changeTopics() {
        return changeTopics;
    }

    /** Ensures that a table's row topic can be read and written, and keeps tombstones at least this long. */
    public RowTopic ensureRowTopic(TableName table, Duration deleteRetention) {
        TopicPlan plan = TopicPlan.rows(partitions(), deleteRetention);
        TopicState state = ensure(table, plan, known -> known.rows(table), names().rowsAfterClash(table));
        require(state.mayWrite() && state.mayRead(), "read and write", names().rows(table));
        // An update holds its row twice, so the topic is given room for two, where Kafka allows that.
        int limit = widen(names().rows(table), (int) Math.min(Integer.MAX_VALUE, 2L * messageBytes));
        return new RowTopic(names().rows(table), state.partitions(), limit);
    }

    private int widen(String topic, int wanted) {
        int limit = admin.widen(topic, wanted);
        if (limit < messageBytes) {
            throw new SetupException(
                    "Kafka keeps the max.message.bytes of " + topic + " at " + limit + ". Raise it to " + messageBytes
                            + ", grant this client AlterConfigs, or lower " + PipelineSettings.MAX_EVENT_BYTES + ".");
        }
        return limit;
    }

    /** Ensures that the watermark topic can be written, and has the watch follow it. */
    public TopicState ensureWatermarkTopic() {
        String topic = names().watermarks();
        TopicState state = TopicPlan.control(partitions()).ensure(admin, topic);
        require(state.mayWrite(), "write to", topic);
        watch.askFor(topic);
        watch.look();
        return state;
    }

    /** Whether a row topic is marked as lacking rows, as each new one is. Sinks remove nothing on its word meanwhile. */
    public boolean isFilling(String rowTopic) {
        return FillingMark.isIn(admin.config(rowTopic));
    }

    public void markFilling(String rowTopic) {
        admin.setNearest(rowTopic, FillingMark.SET);
    }

    public void markFilled(String rowTopic, Duration deleteRetention) {
        admin.set(rowTopic, FillingMark.cleared(admin.config(rowTopic), deleteRetention));
    }

    public TopicOffsets offsets() {
        return new TopicOffsets(this);
    }

    public TopicWatch watch() {
        return watch;
    }

    public TopicAdmin admin() {
        return admin;
    }

    private TopicState ensure(TableName table, TopicPlan plan, Function<TopicNames, String> name, String afterClash) {
        if (admin.describe(name.apply(names())).isPresent()) {
            return plan.ensure(admin, name.apply(names()));
        }
        TopicState made = make(table, plan, name, afterClash);
        // The watch misses only a topic that it has seen.
        watch.askFor(name.apply(names()));
        watch.look();
        return made;
    }

    private TopicState make(TableName table, TopicPlan plan, Function<TopicNames, String> name, String afterClash) {
        var all = admin.list();
        TopicNames known = names.updateAndGet(old -> old.among(all));
        if (all.contains(name.apply(known)) || !known.hasClashed(table)) {
            try {
                return plan.ensure(admin, name.apply(known));
            } catch (TailraceException e) {
                if (!(e.getCause() instanceof InvalidTopicException)) {
                    throw e;
                }
            }
        }
        TopicState state = plan.ensure(admin, afterClash);
        names.updateAndGet(old -> old.among(List.of(afterClash)));
        return state;
    }

    private static void require(boolean isAllowed, String action, String topic) {
        if (!isAllowed) {
            throw new SetupException(
                    "Kafka does not let this client " + action + " " + topic + ". Grant that permission.");
        }
    }

    @Override
    public void close() {
        watch.close();
        admin.close();
    }
}
