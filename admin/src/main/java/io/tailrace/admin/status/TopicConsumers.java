package io.tailrace.admin.status;

import io.tailrace.admin.kafka.ConsumerGroups;
import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.admin.status.Status.State;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.support.errors.TailraceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;

/** Finds who reads a prefix's topics. */
public final class TopicConsumers {
    private static final String CONNECT_GROUP_PREFIX = "connect-";

    /** @param state whatever its lag */
    public record Reader(String name, String group, State state, int tasks, List<String> topics) {}

    private final KafkaView kafka;
    private final ConsumerGroups groups;

    public TopicConsumers(KafkaView kafka) {
        this.kafka = kafka;
        this.groups = new ConsumerGroups(kafka.admin());
    }

    /** @param changes the known tables' topics. The reconciler ignores a stray one */
    Reader reconciler(Stream<String> changes) {
        String id = kafka.names().reconciler();
        return group(
                id,
                groups.describe(id),
                Stream.concat(changes, Stream.of(kafka.names().control())));
    }

    /**
     * Connect's sinks and the groups of deleted ones or, where Connect cannot be asked, the groups that read row topics.
     *
     * @param rows the row topics of the known tables, whether or not they exist yet
     */
    public List<Reader> sinks(List<String> rows, Consumer<String> notes) {
        Optional<List<ConnectorInfo>> connectors = connectors(notes);
        List<Reader> readers = new ArrayList<>();
        List<String> unclaimed = new ArrayList<>(groups.ids());
        for (ConnectorInfo connector : connectors.orElse(List.of())) {
            unclaimed.remove(connector.groupId());
            if (connector.type().equals("sink")) {
                connector(connector, rows, kafka.otherTopics()).ifPresent(readers::add);
            }
        }
        for (String id : unclaimed) {
            boolean isConnects = id.startsWith(CONNECT_GROUP_PREFIX);
            if (isConnects || connectors.isEmpty()) {
                Reader group = rowGroup(id, rows);
                // With no word from Connect, a connector that is stopped looks like one that was deleted.
                boolean isGone = group.state() == State.STOPPED && (connectors.isPresent() || !isConnects);
                if (!group.topics().isEmpty()) {
                    readers.add(isGone ? new Reader(id, id, State.GONE, group.tasks(), group.topics()) : group);
                }
            }
        }
        return readers;
    }

    /** Empty if it has nothing to do with these topics. One with Tailrace's classes that reads nothing at all is misspelt. */
    static Optional<Reader> connector(ConnectorInfo sink, List<String> rows, List<String> otherTopics) {
        List<String> read = rows.stream().filter(sink::consumes).toList();
        int tasks = sink.tasks().size();
        if (!read.isEmpty()) {
            return Optional.of(new Reader(sink.name(), sink.groupId(), state(sink), tasks, read));
        }
        boolean isOurs =
                sink.config().values().stream().anyMatch(value -> value.strip().startsWith("io.tailrace."));
        return isOurs && !rows.isEmpty() && otherTopics.stream().noneMatch(sink::consumes)
                ? Optional.of(new Reader(sink.name(), sink.groupId(), State.NO_TOPICS, tasks, read))
                : Optional.empty();
    }

    private Optional<List<ConnectorInfo>> connectors(Consumer<String> notes) {
        String instead = "The sinks shown are the consumer groups of the row topics. ";
        try {
            Optional<ConnectClient> connect = ConnectClient.of(kafka.admin().settings());
            if (connect.isEmpty()) {
                notes.accept(instead + "Set " + ConnectClient.URL + " to see the connectors.");
            }
            return connect.map(ConnectClient::connectors);
        } catch (TailraceException e) {
            notes.accept(instead + e.getMessage());
            return Optional.empty();
        }
    }

    private static State state(ConnectorInfo sink) {
        return Stream.of(State.FAILED, State.STOPPED, State.PAUSED, State.UNASSIGNED)
                .filter(state -> sink.states().contains(state.name()))
                .findFirst()
                .orElse(sink.isRunning() ? State.RUNNING : State.STARTING);
    }

    /** Any consumer group, with those of the row topics that it has offsets in or is assigned. */
    public Reader rowGroup(String id, List<String> rows) {
        Optional<ConsumerGroupDescription> group = groups.describe(id);
        Stream<TopicPartition> read =
                Stream.concat(groups.offsets(id).committed().keySet().stream(), ConsumerGroups.assigned(group));
        return group(
                id,
                group,
                read.map(TopicPartition::topic).filter(rows::contains).distinct());
    }

    private static Reader group(String id, Optional<ConsumerGroupDescription> group, Stream<String> topics) {
        int members = group.map(found -> found.members().size()).orElse(0);
        boolean isStable =
                group.filter(found -> found.groupState() == GroupState.STABLE).isPresent();
        State state = members == 0 ? State.STOPPED : isStable ? State.RUNNING : State.STARTING;
        return new Reader(id, id, state, members, topics.toList());
    }
}
