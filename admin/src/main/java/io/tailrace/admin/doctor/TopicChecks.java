package io.tailrace.admin.doctor;

import static io.tailrace.admin.doctor.Finding.error;
import static io.tailrace.admin.doctor.Finding.warning;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;

import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.core.tables.TableName;
import io.tailrace.pipeline.topics.TopicAdmin;
import io.tailrace.pipeline.topics.TopicNames;
import io.tailrace.support.errors.TailraceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * Checks a prefix's topics, and this client's ACLs on them. Topics with one fault make one finding.
 *
 * @param configs by topic
 */
record TopicChecks(
        TopicNames names, Collection<TopicDescription> topics, Map<String, Map<String, String>> configs, int brokers) {
    private static final Duration LEAST_RETENTION = Duration.ofDays(1);
    private static final Set<AclOperation> AGENT_ACLS = Set.of(AclOperation.WRITE, AclOperation.DESCRIBE_CONFIGS);

    /** @param finding its problem has %s in place of the faulty topics */
    private record Rule(Predicate<TopicDescription> isFaulty, Finding finding) {}

    static void run(KafkaView kafka, List<String> strays, boolean isAgent, List<Finding> found) {
        TopicAdmin admin = kafka.admin();
        int brokers = admin.await(
                        "describe the cluster", admin.client().describeCluster().nodes())
                .size();
        List<TopicDescription> ours = kafka.topics().values().stream()
                .filter(topic -> !strays.contains(topic.name()))
                .toList();
        TopicChecks checks = new TopicChecks(kafka.names(), ours, configs(kafka, found), brokers);
        found.addAll(checks.findings());
        if (isAgent) {
            found.addAll(checks.agentAcls());
            mayCreate(kafka, found);
        }
    }

    private static Map<String, Map<String, String>> configs(KafkaView kafka, List<Finding> found) {
        List<ConfigResource> resources = kafka.topics().keySet().stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        Map<String, Map<String, String>> configs = new HashMap<>();
        List<String> hidden = new ArrayList<>();
        kafka.admin().client().describeConfigs(resources).values().forEach((topic, answer) -> {
            try {
                Map<String, String> values = new HashMap<>();
                configs.put(topic.name(), values);
                KafkaView.ifExists(kafka.admin(), "describe topic " + topic.name(), answer).stream()
                        .flatMap(config -> config.entries().stream())
                        .forEach(entry -> values.put(entry.name(), entry.value()));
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
        String name = kafka.names().changes(new TableName("tailrace_doctor", "never_made"));
        TopicAdmin admin = kafka.admin();
        var answer = admin.client()
                .createTopics(List.of(new NewTopic(name, 1, (short) -1)), new CreateTopicsOptions().validateOnly(true));
        try {
            admin.await("let this client create a table's topic", answer.all());
        } catch (TailraceException e) {
            found.add(warning(
                    error(String.valueOf(e.getMessage())).problem(),
                    "Grant it Create on topics that start with the prefix, or create each table's topic yourself."));
        }
    }

    List<Finding> findings() {
        int partitions = topics.stream()
                .filter(topic -> topic.name().equals(names.control()))
                .mapToInt(topic -> topic.partitions().size())
                .sum();
        return apply(
                new Rule(
                        topic -> !names.isRows(topic.name())
                                && topic.partitions().size() < partitions,
                        error(
                                "The partition count of %s is below " + partitions + ", that of " + names.control()
                                        + ".",
                                "Grant the agents and the reconciler Alter, and they add the rest.")),
                new Rule(
                        topic -> names.isChanges(topic.name()) && policyIsNot(topic, CLEANUP_POLICY_DELETE),
                        error(
                                "Compaction loses changes in %s.",
                                "Grant the agents AlterConfigs, or set cleanup.policy=delete and run tailrace snapshot.")),
                new Rule(
                        topic -> !names.isChanges(topic.name()) && policyIsNot(topic, CLEANUP_POLICY_COMPACT),
                        error("Records expire from %s.", "Set cleanup.policy=compact.")),
                new Rule(
                        topic -> names.isChanges(topic.name()) && isBrief(number(topic, RETENTION_MS_CONFIG, -1)),
                        warning(
                                "Changes are kept for less than a day in %s. A longer outage of the reconciler costs a resync.",
                                "Raise retention.ms.")),
                new Rule(
                        topic -> topic.partitions().stream().anyMatch(partition -> takesNoWrites(topic, partition)),
                        error("Too few replicas are in sync for writes to %s.", "Start the brokers that are down.")),
                new Rule(
                        topic -> brokers > 1 && replicas(topic).anyMatch(count -> count == 1),
                        warning(
                                "The loss of one broker loses part of %s.",
                                "Add replicas with kafka-reassign-partitions, and set topic.replication.factor for new topics.")),
                new Rule(
                        topic -> number(topic, MIN_IN_SYNC_REPLICAS_CONFIG, 2) < 2
                                && replicas(topic).anyMatch(count -> count > 2),
                        warning(
                                "Kafka may acknowledge a write that one broker alone holds, in %s.",
                                "Set min.insync.replicas=2 on the brokers.")));
    }

    /** Of the client that asked, which had an agent's settings. */
    List<Finding> agentAcls() {
        return apply(
                new Rule(
                        topic -> !names.isRows(topic.name())
                                && !topic.name().equals(names.watermarks())
                                && lacks(topic, AGENT_ACLS),
                        error("The agent lacks permissions on %s.", "Grant it Write and DescribeConfigs.")),
                new Rule(
                        topic -> topic.name().equals(names.control()) && lacks(topic, Set.of(AclOperation.READ)),
                        error("The agent may not read %s.", "Grant it Read.")));
    }

    private List<Finding> apply(Rule... rules) {
        List<Finding> found = new ArrayList<>();
        for (Rule rule : rules) {
            List<String> faulty = topics.stream()
                    .filter(rule.isFaulty)
                    .map(TopicDescription::name)
                    .toList();
            if (!faulty.isEmpty()) {
                String problem = rule.finding.problem().replace("%s", StatusChecks.some(faulty));
                found.add(new Finding(rule.finding.level(), problem, rule.finding.remedy()));
            }
        }
        return found;
    }

    private static Stream<Integer> replicas(TopicDescription topic) {
        return topic.partitions().stream().map(partition -> partition.replicas().size());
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
        return !KafkaView.hasLeader(partition) || partition.isr().size() < needed;
    }

    private static boolean lacks(TopicDescription topic, Set<AclOperation> needed) {
        return topic.authorizedOperations() != null
                && !topic.authorizedOperations().containsAll(needed);
    }
}
