package io.tailrace.agent;

import io.tailrace.config.PipelineSettings;
import io.tailrace.core.SetupException;
import io.tailrace.cql.NodeSession;
import io.tailrace.topic.KafkaClients;
import io.tailrace.topic.KafkaRefusals;
import io.tailrace.topic.Parked;
import io.tailrace.topic.ParkedChange;
import io.tailrace.topic.ParkedTopic;
import io.tailrace.topic.ParkedTopic.Entry;
import io.tailrace.topic.Topics;
import java.io.PrintWriter;
import java.nio.BufferUnderflowException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * {@code tailrace parked list}, {@code replay} and {@code discard}. Each takes an agent's settings file, or one with
 * the shared settings alone, and optionally one {@code keyspace.table} to keep to.
 */
public final class ParkedCommands {
    private ParkedCommands() {}

    /** Prints a line for each entry, oldest first, and returns how many there are. */
    public static int list(Path config, @Nullable String table, PrintWriter out) {
        try (ParkedTopic topic = new ParkedTopic(AgentSettings.load(config).pipeline())) {
            List<Entry> entries = topic.list(of(table));
            for (Entry entry : entries) {
                Parked parked = entry.parked();
                out.println(String.join(
                        "\t",
                        parked.time().toString(),
                        parked.stage().toString(),
                        name(parked),
                        entry.bytes() + " bytes",
                        parked.origin(),
                        parked.reason()));
            }
            out.println(entries.isEmpty() ? "Nothing is parked." : entries.size() + " parked.");
            out.flush();
            return entries.size();
        }
    }

    /** Sends entries on their way again, and returns how many stay parked. */
    public static int replay(Path config, @Nullable String table, PrintWriter out) {
        AgentSettings settings = AgentSettings.load(config);
        PipelineSettings pipeline = settings.pipeline();
        try (ParkedTopic topic = new ParkedTopic(pipeline);
                NodeSession session = settings.isForNode() ? settings.session(settings.yaml()) : null) {
            List<Entry> entries = topic.list(of(table));
            try (Topics topics = Topics.open(pipeline);
                    Outbox outbox = new Outbox(KafkaClients.producer(pipeline))) {
                Replayer replayer = session == null ? null : replayer(settings, session, topics, outbox);
                return replay(topic, entries, outbox, out, (parked, payload) -> {
                    if (parked.stage() != Parked.Stage.AGENT) {
                        outbox.send(ParkedChange.original(payload));
                        return null;
                    }
                    return replayer == null
                            ? "an agent parked it; replay it on a node, with that agent's settings file"
                            : replayer.replay(ParkedPayload.parse(payload));
                });
            }
        } catch (KafkaException e) {
            throw KafkaRefusals.of(e)
                    .orElseGet(() -> new SetupException(
                            "The replay stopped, with nothing lost (" + e.getMessage() + "). Run it again.", e));
        }
    }

    private static Replayer replayer(AgentSettings settings, NodeSession session, Topics topics, Outbox outbox) {
        InstantSource clock = InstantSource.system();
        Node node = Node.inspect(settings, session, clock);
        return new Replayer(
                node,
                new Publisher(
                        node, settings.pipeline(), topics, outbox, Outages.notWaitedFor(), new ForbiddenTopics(clock)));
    }

    private static int replay(
            ParkedTopic topic,
            List<Entry> entries,
            Outbox outbox,
            PrintWriter out,
            BiFunction<Parked, byte[], @Nullable String> send) {
        List<Entry> sent = new ArrayList<>();
        Map<String, Integer> refusals = new TreeMap<>();
        topic.read(entries, (entry, payload) -> {
            String refusal;
            try {
                refusal = send.apply(entry.parked(), payload);
            } catch (IllegalArgumentException | BufferUnderflowException e) {
                refusal = "its payload is unreadable: " + e.getMessage();
            }
            if (refusal == null) {
                sent.add(entry);
            } else {
                refusals.merge(name(entry.parked()) + ": " + refusal, 1, Integer::sum);
            }
        });
        // Acknowledged first: an entry goes only once its replay is in Kafka.
        outbox.flush();
        remove(topic, sent, outbox);
        refusals.forEach((refusal, count) -> out.println(count + " of " + refusal));
        int left = entries.size() - sent.size();
        out.println("Replayed " + sent.size() + "; " + left + " still parked.");
        out.flush();
        return left;
    }

    /** Removes entries for good without replaying them, and returns how many. */
    public static int discard(Path config, @Nullable String table, PrintWriter out) {
        PipelineSettings pipeline = AgentSettings.load(config).pipeline();
        try (ParkedTopic topic = new ParkedTopic(pipeline);
                Outbox outbox = new Outbox(KafkaClients.producer(pipeline))) {
            List<Entry> entries = topic.list(of(table));
            remove(topic, entries, outbox);
            out.println("Discarded " + entries.size() + ".");
            out.flush();
            return entries.size();
        } catch (KafkaException e) {
            throw KafkaRefusals.of(e)
                    .orElseGet(() ->
                            new SetupException("Not all were discarded (" + e.getMessage() + "). Run it again.", e));
        }
    }

    private static void remove(ParkedTopic topic, List<Entry> entries, Outbox outbox) {
        entries.forEach(entry -> topic.tombstones(entry).forEach(outbox::send));
        outbox.flush();
    }

    private static Predicate<Parked> of(@Nullable String table) {
        if (table != null && !table.matches("-|\\w+\\.\\w+")) {
            throw new SetupException(
                    "Name the table as keyspace.table, without quotes, or as - for entries of no table.");
        }
        return parked -> table == null || table.equals(name(parked));
    }

    private static String name(Parked parked) {
        return parked.table().isEmpty() ? "-" : parked.keyspace() + "." + parked.table();
    }
}
