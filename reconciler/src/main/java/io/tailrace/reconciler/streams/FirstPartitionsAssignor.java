package io.tailrace.reconciler.streams;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.streams.processor.internals.StreamsPartitionAssignor;
import org.jspecify.annotations.Nullable;

/**
 * Hides from Streams the partitions beyond the prefix's count, to which no source writes. It would make a task for each, and
 * then refuse its own changelog. A topic that has just gone is shown as whole until the watch drops it, or no task would be
 * assigned at all.
 */
public final class FirstPartitionsAssignor implements ConsumerPartitionAssignor, Configurable {
    static final String CLIENTS = "tailrace.clients";

    private static final Node[] NONE = {};

    private final StreamsPartitionAssignor streams = new StreamsPartitionAssignor();
    private @Nullable StreamsClients clients;
    private int count;

    @Override
    public void configure(Map<String, ?> config) {
        streams.configure(config);
        clients = (StreamsClients) requireNonNull(config.get(CLIENTS));
        count = clients.partitions();
    }

    @Override
    public GroupAssignment assign(Cluster cluster, GroupSubscription members) {
        List<PartitionInfo> used = Stream.concat(
                        members.groupSubscription().values().stream().flatMap(member -> member.topics().stream()),
                        // Streams goes by the latest subscription of any thread here, which may not have joined yet.
                        requireNonNull(clients).inputs().stream())
                .distinct()
                .flatMap(topic -> partitionsOf(topic, cluster))
                .toList();
        Cluster shown = new Cluster(
                cluster.clusterResource().clusterId(), cluster.nodes(), used, Set.of(), cluster.internalTopics());
        return streams.assign(shown, members);
    }

    private Stream<PartitionInfo> partitionsOf(String topic, Cluster cluster) {
        List<PartitionInfo> real = cluster.partitionsForTopic(topic);
        return real.isEmpty()
                ? IntStream.range(0, count).mapToObj(number -> new PartitionInfo(topic, number, null, NONE, NONE))
                : real.stream().filter(partition -> partition.partition() < count);
    }

    @Override
    public ByteBuffer subscriptionUserData(Set<String> topics) {
        return streams.subscriptionUserData(topics);
    }

    @Override
    public void onAssignment(Assignment assignment, ConsumerGroupMetadata metadata) {
        streams.onAssignment(assignment, metadata);
    }

    @Override
    public List<RebalanceProtocol> supportedProtocols() {
        return streams.supportedProtocols();
    }

    @Override
    public String name() {
        return streams.name();
    }
}
