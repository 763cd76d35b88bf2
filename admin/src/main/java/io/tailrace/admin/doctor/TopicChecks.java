package io.tailrace.admin.doctor;

import static io.tailrace.admin.doctor.Finding.error;
import static io.tailrace.admin.doctor.Finding.warning;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;

import io.tailrace.admin.status.KafkaView;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.errors.TailraceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * Checks a prefix's topics, and this client's rights on them. Topics with one fault make one finding.
 *
 * @param configs by topic
 */
record TopicChecks(
        TopicNames names, Collection<TopicDescription> topics, Map<String, Map<String, String>> configs, int brokers) {
    private static final Duration LEAST_RETENTION = Duration.ofDays(1);
    private static final Set<AclOperation> AGENT_RIGHTS = Set.of(AclOperation.WRITE, AclOperation.DESCRIBE_CONFIGS);

    static void run(KafkaView kafka, List<String> strays, boolean isAgent, List<Finding> found) {
        int brokers = kafka.await(
                        "describe the cluster", kafka.admin().describeCluster().nodes())
                .size();
        List<TopicDescription> ours = kafka.descriptions().stream()
                .filter(topic -> !strays.contains(topic.name()))
                .toList();
        TopicChecks checks = new TopicChecks(kafka.names(), ours, configs(kafka, found), brokers);
        found.addAll(checks.findings());
        if (isAgent) {
            found.addAll(checks.agentRights());
            mayCreate(kafka, found);
        }
    }

    private static Map<String, Map<String, String>> configs(KafkaView kafka, List<Finding> found) {
        List<ConfigResource> resources = kafka.topics().stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        Map<String, Map<String, String>> configs = new HashMap<>();
        List<String> hidden = new ArrayList<>();
        kafka.admin().describeConfigs(resources).values().forEach((topic, answer) -> {
            try {
                Map<String, String> values = new HashMap<>();
                kafka.ifExists("describe topic " + topic.name(), answer)
                        .ifPresent(
                                config -> config.entries().forEach(entry -> values.put(entry.name(), entry.value())));
                configs.put(topic.name(), values);
            } catch (TailraceException e) {
                if (!(e.getCause() instanceof AuthorizationException)) {
                    throw e;
                }
                hidden.add(topic.name());
            }
        });
        if (!hidden.isEmpty()) {
            found.add(Finding.skipped(
                    "This client may not see the settings of " + StatusChecks.some(hidden) + ".",
                    "Grant it DescribeConfigs."));
        }
        return configs;
    }

    /** Kafka only validates the request. */
    private static void mayCreate(KafkaView kafka, List<Finding> found) {
        NewTopic topic = new NewTopic(kafka.names().changes("tailrace_doctor", "never_made"), 1, (short) -1);
        try {
            kafka.await(
                    "let this client make a table's topic",
                    kafka.admin()
                            .createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(true))
                            .all());
        } catch (TailraceException e) {
            found.add(warning(
                    error(String.valueOf(e.getMessage())).problem(),
                    "Grant it Create on the topics that start with the prefix, or make each table's topic yourself."));
        }
    }

    List<Finding> findings() {
        List<Finding> found = new ArrayList<>();
        Consumer<Finding> add = found::add;
        int partitions = topics.stream()
                .filter(topic -> topic.name().equals(names.control()))
                .mapToInt(topic -> topic.partitions().size())
                .findAny()
                .orElse(0);
        where(
                topic -> partitions > 0
                        && !names.isRows(topic.name())
                        && topic.partitions().size() < partitions,
                add,
                list -> error(
                        "The partition count of " + list + " is below " + partitions + ", that of " + names.control()
                                + ".",
                        "Grant the agents and the reconciler Alter, and they add the rest."));
        where(
                topic -> isChanges(topic) && policyIsNot(topic, CLEANUP_POLICY_DELETE),
                add,
                list -> error(
                        "Compaction loses changes in " + list + ".",
                        "Grant the agents AlterConfigs, or set cleanup.policy=delete and run tailrace snapshot."));
        where(
                topic -> !isChanges(topic) && policyIsNot(topic, CLEANUP_POLICY_COMPACT),
                add,
                list -> error("Records expire from " + list + ".", "Set cleanup.policy=compact."));
        where(
                topic -> isChanges(topic) && isBrief(number(topic, RETENTION_MS_CONFIG, -1)),
                add,
                list -> warning(
                        "Changes are kept for less than a day in " + list
                                + ". A longer outage of the reconciler costs a resync.",
                        "Raise retention.ms."));
        where(
                topic -> topic.partitions().stream().anyMatch(partition -> takesNoWrites(topic, partition)),
                add,
                list -> error(
                        "Too few replicas are in sync for writes to " + list + ".",
                        "Start the brokers that are down."));
        where(
                topic -> brokers > 1
                        && topic.partitions().stream()
                                .anyMatch(partition -> partition.replicas().size() == 1),
                add,
                list -> warning(
                        "The loss of one broker loses part of " + list + ".",
                        "Add replicas with kafka-reassign-partitions, and set topic.replication.factor for new topics."));
        where(
                topic -> number(topic, MIN_IN_SYNC_REPLICAS_CONFIG, 2) < 2
                        && topic.partitions().stream()
                                .anyMatch(partition -> partition.replicas().size() > 2),
                add,
                list -> warning(
                        "Kafka may acknowledge a write that one broker alone holds, in " + list + ".",
                        "Set min.insync.replicas=2 on the brokers."));
        return found;
    }

    /** Of the client that asked, which had an agent's settings. */
    List<Finding> agentRights() {
        List<Finding> found = new ArrayList<>();
        where(
                topic -> !names.isRows(topic.name()) && lacks(topic, AGENT_RIGHTS),
                found::add,
                list -> error("The agent lacks rights on " + list + ".", "Grant it Write and DescribeConfigs."));
        where(
                topic -> topic.name().equals(names.control()) && lacks(topic, Set.of(AclOperation.READ)),
                found::add,
                list -> error("The agent may not read " + list + ".", "Grant it Read."));
        return found;
    }

    private void where(Predicate<TopicDescription> isFaulty, Consumer<Finding> add, Function<String, Finding> finding) {
        List<String> faulty =
                topics.stream().filter(isFaulty).map(TopicDescription::name).toList();
        if (!faulty.isEmpty()) {
            add.accept(finding.apply(StatusChecks.some(faulty)));
        }
    }

    private boolean isChanges(TopicDescription topic) {
        return names.changePattern().matcher(topic.name()).matches();
    }

    private boolean policyIsNot(TopicDescription topic, String wanted) {
        return !configs.getOrDefault(topic.name(), Map.of())
                .getOrDefault(CLEANUP_POLICY_CONFIG, wanted)
                .equals(wanted);
    }

    private long number(TopicDescription topic, String setting, long unknown) {
        String value = configs.getOrDefault(topic.name(), Map.of()).get(setting);
        return value == null ? unknown : Long.parseLong(value);
    }

    private static boolean isBrief(long retentionMillis) {
        return retentionMillis >= 0 && retentionMillis < LEAST_RETENTION.toMillis();
    }

    private boolean takesNoWrites(TopicDescription topic, TopicPartitionInfo partition) {
        long needed = Math.min(partition.replicas().size(), number(topic, MIN_IN_SYNC_REPLICAS_CONFIG, 1));
        return partition.leader() == null
                || partition.leader().isEmpty()
                || partition.isr().size() < needed;
    }

    private static boolean lacks(TopicDescription topic, Set<AclOperation> needed) {
        return topic.authorizedOperations() != null
                && !topic.authorizedOperations().containsAll(needed);
    }
}
