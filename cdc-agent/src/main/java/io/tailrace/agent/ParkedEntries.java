package io.tailrace.agent;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.parked.ParkedReplay;
import io.tailrace.agent.parked.PayloadReplayer;
import io.tailrace.agent.publish.ParkedPayload;
import io.tailrace.cql.NodeSession;
import io.tailrace.pipeline.config.PipelineSettings;
import io.tailrace.pipeline.kafka.KafkaClients;
import io.tailrace.pipeline.kafka.KafkaErrors;
import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.parked.ParkedChange;
import io.tailrace.pipeline.parked.ParkedTopic;
import io.tailrace.pipeline.parked.ParkedTopic.Entry;
import io.tailrace.pipeline.publish.ChangeTopicKeeper;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.pipeline.topics.Topics;
import io.tailrace.support.errors.SetupException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Lists, replays and discards parked entries: all, or those of one {@code keyspace.table}, or of {@code -} for no table. */
public final class ParkedEntries {
    private ParkedEntries() {}

    /** Oldest first within each page. Returns how many there are. */
    public static long list(PipelineSettings pipeline, @Nullable String table, Consumer<Entry> action) {

        try (ParkedTopic topic = new ParkedTopic(pipeline)) {
            return topic.forEachPage(of(table), entries -> entries.forEach(action));
        }
    }

    /** Sends entries on their way again. What an agent parked needs that agent's settings file. */
    public static ParkedReplay replay(Path config, @Nullable String table) {
        Predicate<Parked> filter = of(table);
        AgentSettings settings = AgentSettings.load(config);
        PipelineSettings pipeline = settings.pipeline();
        try (ParkedTopic topic = new ParkedTopic(pipeline);
                NodeSession session = settings.isForNode() ? settings.session(settings.yaml()) : null;
                Topics topics = openExisting(topic, pipeline);
                Outbox<?> outbox = new Outbox<>(KafkaClients.producer(pipeline))) {
            PayloadReplayer replayer = session == null ? null : PayloadReplayer.on(settings, session, topics, outbox);
            ParkedReplay replay = new ParkedReplay(topic, outbox, (parked, payload) -> {
                if (parked.stage() != Parked.Stage.AGENT) {
                    outbox.send(ParkedChange.original(payload));
                    return null;
                }
                return replayer == null
                        ? "an agent parked it; replay it on a node, with that agent's settings file"
                        : replayer.replay(parked, ParkedPayload.parse(payload));
            });
            topic.forEachPage(filter, replay::take);
            return replay;
        } catch (KafkaException e) {
            throw KafkaErrors.of(e)
                    .orElseGet(() -> new SetupException(
                            "The replay stopped, with nothing lost (" + e.getMessage() + "). Run it again.", e));
        }
    }

    /** Opening creates the topics, which a misspelt prefix must not do. */
    private static Topics openExisting(ParkedTopic topic, PipelineSettings pipeline) {
        topic.require();
        return ChangeTopicKeeper.open(pipeline);
    }

    /** Removes entries for good without replaying them, and returns how many. */
    public static long discard(PipelineSettings pipeline, @Nullable String table) {

        try (ParkedTopic topic = new ParkedTopic(pipeline);
                Outbox<?> outbox = new Outbox<>(KafkaClients.producer(pipeline))) {
            return topic.forEachPage(of(table), entries -> ParkedReplay.remove(topic, entries, outbox));
        } catch (KafkaException e) {
            throw KafkaErrors.of(e)
                    .orElseGet(() ->
                            new SetupException("Not all were discarded (" + e.getMessage() + "). Run it again.", e));
        }
    }

    private static Predicate<Parked> of(@Nullable String table) {
        if (table != null && !table.matches("-|\\w+\\.\\w+")) {
            throw new SetupException(
                    "Name the table as keyspace.table, without quotes, or as - for entries of no table.");
        }
        return parked -> table == null || table.equals(ParkedReplay.tableOf(parked));
    }
}
