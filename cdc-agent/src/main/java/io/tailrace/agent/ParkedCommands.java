package io.tailrace.agent;

import io.tailrace.agent.config.AgentSettings;
import io.tailrace.agent.parked.ParkedReplay;
import io.tailrace.agent.parked.PayloadReplayer;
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
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * {@code tailrace parked list}, {@code replay} and {@code discard}. Each takes an agent's settings file, or one with
 * the shared settings alone, and optionally one {@code keyspace.table} to keep to.
 */
public final class ParkedCommands {
    private ParkedCommands() {}

    /** Prints a line for each entry, and returns how many there are. */
    public static long list(Path config, @Nullable String table, PrintWriter out) {
        LongAdder count = new LongAdder();
        try (ParkedTopic topic = new ParkedTopic(AgentSettings.load(config).pipeline())) {
            topic.forEachPage(of(table), entries -> {
                entries.forEach(entry -> out.println(line(entry)));
                count.add(entries.size());
            });
        }
        out.println(count.sum() == 0 ? "Nothing is parked." : count + " parked.");
        out.flush();
        return count.sum();
    }

    private static String line(Entry entry) {
        Parked parked = entry.parked();
        return String.join(
                "\t",
                parked.time().toString(),
                parked.stage().toString(),
                ParkedReplay.tableOf(parked),
                entry.bytes() + " bytes",
                parked.origin(),
                parked.reason());
    }

    /** Sends entries on their way again, and returns how many stay parked. */
    public static long replay(Path config, @Nullable String table, PrintWriter out) {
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
                        : replayer.replay(parked, payload);
            });
            topic.forEachPage(filter, replay::take);
            replay.refusals().forEach((refusal, count) -> out.println(count + " of " + refusal));
            out.println("Replayed " + replay.replayed() + "; " + replay.left() + " still parked.");
            out.flush();
            return replay.left();
        } catch (KafkaException e) {
            throw KafkaErrors.of(e)
                    .orElseGet(() -> new SetupException(
                            "The replay stopped, with nothing lost (" + e.getMessage() + "). Run it again.", e));
        }
    }

    /** Opening makes the topics, which a misspelt prefix must not do. */
    private static Topics openExisting(ParkedTopic topic, PipelineSettings pipeline) {
        topic.require();
        return ChangeTopicKeeper.open(pipeline);
    }

    /** Removes entries for good without replaying them, and returns how many. */
    public static long discard(Path config, @Nullable String table, PrintWriter out) {
        PipelineSettings pipeline = AgentSettings.load(config).pipeline();
        LongAdder count = new LongAdder();
        try (ParkedTopic topic = new ParkedTopic(pipeline);
                Outbox<?> outbox = new Outbox<>(KafkaClients.producer(pipeline))) {
            topic.forEachPage(of(table), entries -> {
                ParkedReplay.remove(topic, entries, outbox);
                count.add(entries.size());
            });
            out.println("Discarded " + count + ".");
            out.flush();
            return count.sum();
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
