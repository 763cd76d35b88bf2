package io.tailrace.admin.completion;

import io.tailrace.admin.kafka.ConsumerGroups;
import io.tailrace.admin.kafka.KafkaView;
import io.tailrace.admin.status.Status;
import io.tailrace.admin.status.TopicConsumers;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.connect.ConnectClient;
import io.tailrace.support.errors.SetupException;
import io.tailrace.support.settings.NameSuggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The readers of row topics that a wait is about, as Kafka and Connect know them at one moment. */
final class AwaitedSinks {
    private static final String CONNECT_GROUP_PREFIX = "connect-";

    final List<TopicConsumers.Reader> readers;

    /** Whether a table that none of them reads is known to have no reader. Without Connect's word, one may just not have found it. */
    final boolean areAllKnown;

    /** Why "all sinks" cannot be told, although the settings name Connect. */
    final Optional<String> connectFailure;

    private final Set<String> rowTopics;

    /**
     * @param names of connectors or consumer groups; none for all sinks
     * @throws SetupException if a name is neither
     */
    AwaitedSinks(PipelineSettings settings, List<String> names, List<String> rowTopics) {
        this.rowTopics = Set.copyOf(rowTopics);
        try (KafkaView kafka = new KafkaView(settings)) {
            TopicConsumers consumers = new TopicConsumers(kafka);
            List<String> doubts = new ArrayList<>();
            List<TopicConsumers.Reader> all = consumers.sinks(rowTopics, doubts::add);
            List<TopicConsumers.Reader> present = all.stream()
                    .filter(reader -> reader.state() != Status.State.GONE)
                    .toList();
            List<String> groups = new ConsumerGroups(kafka.admin()).ids();
            readers = names.isEmpty()
                    ? present
                    : names.stream()
                            .distinct()
                            .map(name -> named(name, all, groups, consumers, rowTopics))
                            .toList();
            connectFailure = doubts.stream()
                    .findFirst()
                    .filter(doubt ->
                            names.isEmpty() && ConnectClient.of(settings).isPresent())
                    .map(doubt -> "Connect does not say which sinks there are. Start it, or name them with --sink.");
            areAllKnown = doubts.isEmpty()
                    || (names.isEmpty() && groups.stream().noneMatch(id -> id.startsWith(CONNECT_GROUP_PREFIX)));
        }
    }

    boolean areAbout(List<String> topics) {
        return rowTopics.containsAll(topics);
    }

    private static TopicConsumers.Reader named(
            String name,
            List<TopicConsumers.Reader> all,
            List<String> groups,
            TopicConsumers consumers,
            List<String> rowTopics) {
        return all.stream()
                .filter(reader -> reader.name().equals(name))
                .findFirst()
                .or(() -> Stream.of(name, CONNECT_GROUP_PREFIX + name)
                        .filter(groups::contains)
                        .findFirst()
                        .map(id -> consumers.rowGroup(id, rowTopics)))
                .orElseThrow(() -> {
                    List<String> known = Stream.concat(all.stream().map(TopicConsumers.Reader::name), groups.stream())
                            .toList();
                    return new SetupException("No connector or consumer group is named " + name + "."
                            + NameSuggestions.nearest(name, known, 3)
                                    .map(near -> " Did you mean " + near + "?")
                                    .orElse(""));
                });
    }
}
