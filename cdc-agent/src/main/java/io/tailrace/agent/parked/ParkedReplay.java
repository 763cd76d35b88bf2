package io.tailrace.agent.parked;

import io.tailrace.pipeline.parked.Parked;
import io.tailrace.pipeline.parked.ParkedTopic;
import io.tailrace.pipeline.parked.ParkedTopic.Entry;
import io.tailrace.pipeline.publish.Outbox;
import io.tailrace.support.errors.TailraceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Sends pages of parked entries on their way again, removes those that went, and counts the others by their reasons. */
public final class ParkedReplay {
    /** A reason may hold a size, and so be each entry's own. */
    private static final int MAX_REASONS = 100;

    private final ParkedTopic topic;
    private final Outbox<?> outbox;
    private final BiFunction<Parked, byte[], @Nullable String> send;
    private final Map<String, Long> refusals = new TreeMap<>();
    private long replayed;
    private long left;

    /** @param send returns why the entry must stay, or null */
    public ParkedReplay(ParkedTopic topic, Outbox<?> outbox, BiFunction<Parked, byte[], @Nullable String> send) {
        this.topic = topic;
        this.outbox = outbox;
        this.send = send;
    }

    /** Returns those that stay. */
    public List<Entry> take(List<Entry> entries) {
        List<Entry> sent = new ArrayList<>();
        topic.read(entries, (entry, payload) -> {
            String refusal;
            try {
                refusal = send.apply(entry.parked(), payload);
            } catch (TailraceException | KafkaException notTheEntrysFault) {
                throw notTheEntrysFault;
            } catch (RuntimeException e) {
                refusal = "its payload is unreadable: " + e.getMessage();
            }
            if (refusal == null) {
                sent.add(entry);
            } else {
                String line = tableOf(entry.parked()) + ": " + refusal;
                boolean fits = refusals.size() < MAX_REASONS || refusals.containsKey(line);
                refusals.merge(fits ? line : "other reasons", 1L, Long::sum);
            }
        });
        // Acknowledged first: an entry goes only once its replay is in Kafka.
        outbox.flush();
        remove(topic, sent, outbox);
        replayed += sent.size();
        left += entries.size() - sent.size();
        Set<Entry> gone = Set.copyOf(sent);
        return entries.stream().filter(entry -> !gone.contains(entry)).toList();
    }

    public static void remove(ParkedTopic topic, List<Entry> entries, Outbox<?> outbox) {
        entries.forEach(entry -> topic.tombstones(entry).forEach(outbox::send));
        outbox.flush();
    }

    public static String tableOf(Parked parked) {
        return parked.table().isEmpty() ? "-" : parked.keyspace() + "." + parked.table();
    }

    public Map<String, Long> refusals() {
        return refusals;
    }

    public long replayed() {
        return replayed;
    }

    public long left() {
        return left;
    }
}
