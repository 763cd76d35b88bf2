package io.tailrace.admin.status;

import io.tailrace.admin.status.Status.State;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.pipeline.connect.ConnectorInfo;
import io.tailrace.support.errors.TailraceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;

/** Finds who reads a prefix's topics. */
final class TopicConsumers {
    private static final String CONNECTS_GROUPS = "connect-";

    /** @param state whatever its lag */
    record Reader(String name, String group, State state, int tasks, List<String> topics) {
        Reader in(State other) {
            return new Reader(name, group, other, tasks, topics);
        }
    }

    private TopicConsumers() {}

    /** @param changes the known tables' topics. It passes over a stray one */
    static Reader reconciler(KafkaView kafka, Stream<String> changes) {
        String id = kafka.names().reconciler();
        return group(
                id,
                kafka.group(id),
                Stream.concat(changes, Stream.of(kafka.names().control())).toList());
    }

    /**
     * Connect's sinks and what is left of those that have gone or, where Connect cannot be asked, the groups that read row
     * topics.
     *
     * @param rows the row topics of the known tables, whether or not they have been made yet
     */
    static List<Reader> sinks(PipelineSettings settings, KafkaView kafka, List<String> rows, Consumer<String> notes) {
        Optional<List<ConnectorInfo>> connectors = connectors(settings, notes);
        List<Reader> readers = new ArrayList<>();
        connectors.orElse(List.of()).stream()
                .filter(connector -> connector.type().equals("sink"))
                .forEach(sink -> connector(sink, rows, kafka.otherTopics()).ifPresent(readers::add));
        List<String> known = connectors.orElse(List.of()).stream()
                .map(ConnectorInfo::groupId)
                .toList();
        for (String id : kafka.groups()) {
            boolean isConnects = id.startsWith(CONNECTS_GROUPS);
            if (!known.contains(id) && (isConnects || connectors.isEmpty())) {
                Reader group = rowGroup(kafka, id, rows);
                // With no word from Connect, a connector that is stopped looks like one that was deleted.
                boolean isGone = group.state() == State.STOPPED && (connectors.isPresent() || !isConnects);
                if (!group.topics().isEmpty()) {
                    readers.add(isGone ? group.in(State.GONE) : group);
                }
            }
        }
        return readers;
    }

    /** Empty if it has nothing to do with these topics. One with Tailrace's classes that reads nothing at all is misspelt. */
    static Optional<Reader> connector(ConnectorInfo sink, List<String> rows, Set<String> otherTopics) {
        List<String> read = rows.stream().filter(sink::consumes).toList();
        Reader reader = new Reader(
                sink.name(), sink.groupId(), state(sink), sink.tasks().size(), read);
        if (!read.isEmpty()) {
            return Optional.of(reader);
        }
        boolean isOurs =
                sink.config().values().stream().anyMatch(value -> value.strip().startsWith("io.tailrace."));
        return isOurs && !rows.isEmpty() && otherTopics.stream().noneMatch(sink::consumes)
                ? Optional.of(reader.in(State.NO_TOPICS))
                : Optional.empty();
    }

    private static Optional<List<ConnectorInfo>> connectors(PipelineSettings settings, Consumer<String> notes) {
        String instead = "The sinks shown are the consumer groups of the row topics. ";
        try {
            Optional<List<ConnectorInfo>> connectors =
                    ConnectClient.of(settings).map(ConnectClient::connectors);
            if (connectors.isEmpty()) {
                notes.accept(instead + "Set " + ConnectClient.URL + " to see the connectors.");
            }
            return connectors;
        } catch (TailraceException e) {
            notes.accept(instead + e.getMessage());
            return Optional.empty();
        }
    }

    private static State state(ConnectorInfo sink) {
        List<String> states = Stream.concat(Stream.of(sink.state()), sink.tasks().stream())
                .map(ConnectorInfo.State::state)
                .toList();
        return Stream.of(State.FAILED, State.STOPPED, State.PAUSED, State.UNASSIGNED)
                .filter(state -> states.contains(state.name()))
                .findFirst()
                .orElse(sink.isRunning() ? State.RUNNING : State.STARTING);
    }

    private static Reader rowGroup(KafkaView kafka, String id, List<String> rows) {
        Optional<ConsumerGroupDescription> group = kafka.group(id);
        Stream<TopicPartition> assigned = group.stream()
                .flatMap(found -> found.members().stream())
                .flatMap(member -> member.assignment().topicPartitions().stream());
        return group(
                id,
                group,
                Stream.concat(kafka.committed(id).keySet().stream(), assigned)
                        .map(TopicPartition::topic)
                        .filter(rows::contains)
                        .distinct()
                        .toList());
    }

    private static Reader group(String id, Optional<ConsumerGroupDescription> group, List<String> topics) {
        int members = group.map(found -> found.members().size()).orElse(0);
        boolean isStable =
                group.filter(found -> found.groupState() == GroupState.STABLE).isPresent();
        return new Reader(
                id, id, members == 0 ? State.STOPPED : isStable ? State.RUNNING : State.STARTING, members, topics);
    }
}
