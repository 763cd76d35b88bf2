package io.tailrace.reconciler;

import io.tailrace.core.ByteString;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Notices changes that Kafka deleted before one task read them. Offsets in a change topic have no holes. How far each topic
 * has been read is stored too, because Streams can commit an offset beyond a gap before the task has seen it.
 */
final class InputGaps {
    private final Store store;
    private final Map<String, Long> committed;
    private final Map<String, Long> next;
    private final Set<String> unsaved = new HashSet<>();

    private final Set<String> expired = new HashSet<>();

    /** @param committed and {@code beginnings} by topic, as they are before the task reads anything */
    InputGaps(Store store, Map<String, Long> committed, Map<String, Long> beginnings) {
        this.store = store;
        this.committed = committed;
        this.next = new HashMap<>(committed);
        beginnings.forEach((topic, beginning) -> {
            ByteBuffer stored = store.get(key(topic));
            long read = stored == null ? 0 : stored.getLong();
            // Deleting a topic deletes its offsets too, and its successor begins at 0.
            if (beginning > read || (beginning < read && !committed.containsKey(topic))) {
                expired.add(topic);
            }
            next.merge(topic, beginning, Math::max);
        });
    }

    /** Whether this partition of the topic was read before the task started. */
    boolean wasRead(String topic) {
        return committed.getOrDefault(topic, 0L) > 0;
    }

    /** For a topic whose every unread record has expired, so that none comes to show the gap. */
    void compare(Map<String, Long> beginnings) {
        beginnings.forEach((topic, beginning) -> {
            if (beginning > next(topic)) {
                expired.add(topic);
                next.put(topic, beginning);
            }
        });
    }

    /** One topic that has lost changes. The caller must heal it in the same transaction. */
    Optional<String> takeExpired() {
        Optional<String> topic = expired.stream().findFirst();
        topic.ifPresent(name -> {
            expired.remove(name);
            save(name);
        });
        return topic;
    }

    /** Notes a record, and returns whether any are missing before it. */
    boolean isGapBefore(String topic, long offset) {
        Long expected = next.put(topic, offset + 1);
        unsaved.add(topic);
        return expired.remove(topic) || offset != (expected == null ? 0 : expected);
    }

    long next(String topic) {
        return next.getOrDefault(topic, 0L);
    }

    /** What is stored may trail a little, which can only cause a needless resync. */
    void save() {
        unsaved.stream().filter(topic -> !expired.contains(topic)).forEach(this::save);
        unsaved.clear();
    }

    private void save(String topic) {
        store.put(key(topic), ByteString.ofLong(next(topic)).array());
    }

    private static ByteString key(String topic) {
        return Keys.join(Keys.INPUTS, ByteString.utf8(topic));
    }
}
