package io.tailrace.sink.common.watermarks;

import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.settings.TaskNumber;
import io.tailrace.sink.common.spi.WatermarkStore;
import io.tailrace.sink.common.state.TopicRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a connector's tasks tell each other how far their partitions are complete: each keeps one record in the target. A record
 * names the replay that it speaks of, and stays true whoever has the partitions by now.
 */
final class TaskShares {
    /** Idle tables advance together, and so share one entry. */
    record Entry(long time, List<Integer> partitions, List<String> copies) {}

    record Share(List<Entry> entries) {}

    /** @param copy a short name for one replay of one topic */
    record Part(String copy, int partition) {}

    private final WatermarkStore store;
    private final String ownKey;
    private final List<String> otherKeys;
    private Map<Part, Long> written = Map.of();
    private @Nullable String text;

    TaskShares(WatermarkStore store, String cluster, String connector, TaskNumber number) {
        String prefix = "watermarks:" + Hashes.name(cluster + "\n" + connector) + ":";
        this.store = store;
        this.ownKey = prefix + number.task();
        this.otherKeys = IntStream.range(0, number.tasks())
                .filter(task -> task != number.task())
                .mapToObj(task -> prefix + task)
                .toList();
    }

    void write(Map<Part, Long> times) {
        if (times.equals(written)) {
            return;
        }
        String next = TopicRecords.format(new Share(entries(times)));
        while (!store.replace(ownKey, text, next)) {
            text = store.read(List.of(ownKey)).get(ownKey);
        }
        text = next;
        written = times;
    }

    private static List<Entry> entries(Map<Part, Long> times) {
        record Copy(String name, long time) {}
        record Group(long time, List<Integer> partitions) {}
        Map<Copy, List<Integer>> partitions = new HashMap<>();
        times.forEach((part, time) -> partitions
                .computeIfAbsent(new Copy(part.copy(), time), unused -> new ArrayList<>())
                .add(part.partition()));
        Map<Group, List<String>> copies = new HashMap<>();
        partitions.forEach((copy, numbers) -> copies.computeIfAbsent(
                        new Group(copy.time(), numbers.stream().sorted().toList()), unused -> new ArrayList<>())
                .add(copy.name()));
        return copies.entrySet().stream()
                .map(group -> new Entry(group.getKey().time(), group.getKey().partitions(), group.getValue()))
                .toList();
    }

    Map<Part, Long> readOthers() {
        Map<Part, Long> times = new HashMap<>();
        for (String value : store.read(otherKeys).values()) {
            Share share = TopicRecords.parse(value, Share.class);
            for (Entry entry : share == null ? List.<Entry>of() : share.entries()) {
                entry.copies()
                        .forEach(copy -> entry.partitions()
                                .forEach(partition -> times.merge(new Part(copy, partition), entry.time(), Math::max)));
            }
        }
        return times;
    }
}
