package io.tailrace.pipeline.parked;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tailrace.pipeline.parked.Parked.Chunk;
import io.tailrace.pipeline.parked.ParkedTopic.Entry;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * One reading of the parked topic, which keeps no more than so many entries. Once full, it still reads on for what removes or
 * repeats them, and leaves all else to the next page.
 */
final class ParkedPage {
    private final Predicate<Parked> filter;
    private final int size;
    private final Map<String, Entry> live = new HashMap<>();
    private final Map<Integer, Long> rest = new HashMap<>();

    ParkedPage(Predicate<Parked> filter, int size) {
        this.filter = filter;
        this.size = size;
    }

    void take(ConsumerRecord<byte[], byte[]> record) {
        Chunk chunk = Parked.chunk(record.headers());
        if (record.value() == null && record.key() != null) {
            String key = new String(record.key(), UTF_8);
            live.remove(key.substring(0, Math.max(0, key.lastIndexOf('#'))));
        } else if (chunk != null && chunk.index() == chunk.count() - 1 && filter.test(chunk.parked())) {
            String id = chunk.parked().id();
            live.remove(id);
            if (live.size() == size || rest.containsKey(record.partition())) {
                rest.putIfAbsent(record.partition(), record.offset());
            } else {
                long bytes = (long) chunk.index() * Parked.CHUNK_BYTES + record.value().length;
                live.put(id, new Entry(chunk.parked(), bytes, record.partition(), record.offset(), chunk.count()));
            }
        }
    }

    /** Oldest first. */
    List<Entry> entries() {
        return live.values().stream()
                .sorted(Comparator.comparing((Entry entry) -> entry.parked().time())
                        .thenComparingLong(Entry::lastOffset))
                .toList();
    }

    /** Where the next page starts, for each partition that has more. */
    Map<Integer, Long> rest() {
        return rest;
    }
}
