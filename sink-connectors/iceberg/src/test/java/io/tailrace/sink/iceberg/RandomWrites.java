package io.tailrace.sink.iceberg;

import io.tailrace.sink.contract.Broker;
import io.tailrace.sink.contract.Events;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Seeded writes to the table {@code (p int, c int, v text)}, and the rows that they leave. */
final class RandomWrites {
    private final Broker broker;
    private final Events events;
    private final Random random = new Random(1);
    private final Map<List<Integer>, List<?>> rows = new HashMap<>();
    private long version;

    RandomWrites(Broker broker, Events events) {
        this.broker = broker;
        this.events = events;
    }

    void write(int count) {
        for (int i = 0; i < count; i++) {
            Integer c = random.nextInt(10) == 0 ? null : random.nextInt(10);
            List<Integer> key = Arrays.asList(random.nextInt(30), c);
            List<?> before = rows.remove(key);
            version++;
            if (before != null && random.nextInt(3) == 0) {
                broker.append(events.delete(version, before.toArray()), events.tombstone(version, key.toArray()));
            } else {
                List<?> after = Arrays.asList(key.get(0), c, "v" + version);
                rows.put(key, after);
                broker.append(
                        before == null
                                ? events.upsert(version, after.toArray())
                                : events.update(version, before, after));
            }
        }
    }

    long versions() {
        return version;
    }

    /** Each as {@code p|c|v}. */
    List<String> rows() {
        return rows.values().stream()
                .map(row -> row.get(0) + "|" + row.get(1) + "|" + row.get(2))
                .toList();
    }
}
