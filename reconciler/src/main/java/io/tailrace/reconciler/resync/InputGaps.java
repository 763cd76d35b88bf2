package io.tailrace.reconciler.resync;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Notices changes that Kafka deleted before one task read them, alone or with their topic. Offsets in a change topic have no holes. How far each topic
 * has been read is stored too, because Streams can commit an offset beyond a gap before the task has seen it.
 */
public final class InputGaps {
    private static final ByteString IDS = ByteString.wrap(new byte[] {20});

    private final Store store;
    private final Map<String, Long> committed = new HashMap<>();
    private final Map<String, Long> next = new HashMap<>();
    private final Map<String, ByteString> unsavedIds = new HashMap<>();
    private final Set<String> open = new HashSet<>();
    private final Set<String> unsaved = new HashSet<>();
    private final Set<String> expired = new HashSet<>();

    public InputGaps(Store store) {
        this.store = store;
    }

    boolean isOpen(String topic) {
        return open.contains(topic);
    }

    /**
     * Called before the task reads anything of a topic, or just after if the topic has only now gained this partition.
     *
     * @param position where the group goes on, if it has committed
     */
    public void open(String topic, Uuid id, long beginning, @Nullable Long position) {
        ByteBuffer stored = store.get(key(topic));
        long read = stored == null ? 0 : stored.getLong();
        ByteString present = ByteString.utf8(id.toString());
        ByteBuffer earlier = store.get(idKey(topic));
        boolean isAnother = earlier != null && !earlier.equals(present.buffer());
        // Deleting a topic deletes its offsets too, and its successor begins at 0.
        boolean hasLost = beginning > read || (beginning < read && position == null);
        if (isAnother || (hasLost && !next.containsKey(topic))) {
            expired.add(topic);
        }
        if (earlier == null || isAnother) {
            unsavedIds.put(topic, present);
            unsaved.add(topic);
        }
        open.add(topic);
        committed.put(topic, position == null ? 0 : position);
        next.putIfAbsent(topic, position == null ? beginning : Math.max(position, beginning));
    }

    void forget(String topic) {
        List.of(committed.keySet(), next.keySet(), unsavedIds.keySet(), open, unsaved, expired)
                .forEach(topics -> topics.remove(topic));
        store.delete(key(topic));
        store.delete(idKey(topic));
    }

    /** Whether this partition of the topic was read before the task started. */
    boolean wasRead(String topic) {
        return committed.getOrDefault(topic, 0L) > 0;
    }

    /** For a topic whose every unread record has expired, so that none comes to show the gap. */
    public void compare(Map<String, Long> beginnings) {
        beginnings.forEach((topic, beginning) -> {
            if (isOpen(topic) && beginning > next(topic)) {
                expired.add(topic);
                next.put(topic, beginning);
            }
        });
    }

    /** One topic that has lost changes. The caller must heal it in the same transaction. */
    public Optional<String> takeExpired() {
        Optional<String> topic = expired.stream().findFirst();
        topic.ifPresent(name -> {
            expired.remove(name);
            save(name);
        });
        return topic;
    }

    /** Notes a record, and returns whether any are missing before it. */
    public boolean isGapBefore(String topic, long offset) {
        Long expected = next.put(topic, offset + 1);
        unsaved.add(topic);
        return expired.remove(topic) || offset != (expected == null ? 0 : expected);
    }

    boolean hasExpired(String topic) {
        return expired.contains(topic);
    }

    long next(String topic) {
        return next.getOrDefault(topic, 0L);
    }

    /** What is stored may trail a little, which can only cause a needless resync. */
    public void save() {
        unsaved.stream().filter(topic -> !expired.contains(topic)).forEach(this::save);
        unsaved.clear();
    }

    private void save(String topic) {
        store.put(key(topic), ByteString.ofLong(next(topic)).array());
        ByteString id = unsavedIds.remove(topic);
        if (id != null) {
            store.put(idKey(topic), id.array());
        }
    }

    private static ByteString idKey(String topic) {
        return StoreKeys.join(IDS, ByteString.utf8(topic));
    }

    private static ByteString key(String topic) {
        return StoreKeys.join(StoreKeys.INPUTS, ByteString.utf8(topic));
    }
}
