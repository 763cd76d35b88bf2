package io.tailrace.reconciler.resync;

import io.tailrace.core.bytes.ByteString;
import io.tailrace.reconciler.store.Store;
import io.tailrace.reconciler.store.StoreKeys;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Notices changes that Kafka deleted before one task read them, alone or with their topic. Offsets in a change topic have no
 * holes. How far each topic has been read is stored too, because Streams can commit an offset beyond a gap before the task
 * has seen it.
 */
public final class InputGaps {
    private static final class Input {
        long next;
        boolean isOpen;
        boolean wasRead;
        boolean isUnsaved;
        boolean hasLost;

        /** Null if it is the stored one. */
        @Nullable
        ByteString newId;
    }

    private final Store store;
    private final Map<String, Input> inputs = new HashMap<>();

    public InputGaps(Store store) {
        this.store = store;
    }

    boolean isOpen(String topic) {
        return of(topic).isOpen;
    }

    /**
     * Called before the task reads anything of a topic, or just after if the topic has only now gained this partition.
     *
     * @param position where the group goes on, if it has committed
     */
    public void open(String topic, Uuid id, long beginning, @Nullable Long position) {
        Input input = of(topic);
        ByteBuffer stored = store.get(key(StoreKeys.INPUTS, topic));
        long read = stored == null ? 0 : stored.getLong();
        ByteString present = ByteString.utf8(id.toString());
        ByteBuffer earlier = store.get(key(StoreKeys.INPUT_IDS, topic));
        if (!present.buffer().equals(earlier)) {
            input.hasLost = earlier != null;
            input.newId = present;
            input.isUnsaved = true;
        }
        if (input.next == 0) {
            // Deleting a topic deletes its offsets too, and its successor begins at 0.
            input.hasLost |= beginning > read || (beginning < read && position == null);
            input.next = position == null ? beginning : Math.max(position, beginning);
        }
        input.isOpen = true;
        input.wasRead = position != null && position > 0;
    }

    /** Whether a topic that a source has written to is another than the one that this task reads, or is going to. */
    boolean isOther(String topic, String id) {
        ByteString named = ByteString.utf8(id);
        ByteString newId = of(topic).newId;
        ByteBuffer known = newId != null ? newId.buffer() : store.get(key(StoreKeys.INPUT_IDS, topic));
        if (known == null) {
            store.put(key(StoreKeys.INPUT_IDS, topic), named.array());
        }
        return known != null && !known.equals(named.buffer());
    }

    void forget(String topic) {
        inputs.remove(topic);
        store.delete(key(StoreKeys.INPUTS, topic));
        store.delete(key(StoreKeys.INPUT_IDS, topic));
    }

    /** Whether this partition of the topic was read before the task started. */
    boolean wasRead(String topic) {
        return of(topic).wasRead;
    }

    /** For a topic whose every unread record has expired, so that none comes to show the gap. */
    public void compare(Map<String, Long> beginnings) {
        beginnings.forEach((topic, beginning) -> {
            Input input = of(topic);
            if (input.isOpen && beginning > input.next) {
                input.hasLost = true;
                input.next = beginning;
            }
        });
    }

    /** One topic that has lost changes. The caller must heal it in the same transaction. */
    public Optional<String> takeExpired() {
        Optional<String> lost =
                inputs.keySet().stream().filter(topic -> of(topic).hasLost).findFirst();
        lost.ifPresent(topic -> save(topic, of(topic)));
        return lost;
    }

    /** Notes a record, and returns whether any are missing before it. */
    public boolean isGapBefore(String topic, long offset) {
        Input input = of(topic);
        boolean isGap = input.hasLost || offset != input.next;
        input.next = offset + 1;
        input.hasLost = false;
        input.isUnsaved = true;
        return isGap;
    }

    /** The offset of the next change that the task will read; -1 while a loss before it is not healed. */
    long next(String topic) {
        return of(topic).hasLost ? -1 : of(topic).next;
    }

    /** What is stored may trail a little, which can only cause a needless resync. */
    public void save() {
        inputs.forEach((topic, input) -> {
            if (input.isUnsaved && !input.hasLost) {
                save(topic, input);
            }
        });
    }

    private void save(String topic, Input input) {
        store.put(key(StoreKeys.INPUTS, topic), ByteString.ofLong(input.next).array());
        if (input.newId != null) {
            store.put(key(StoreKeys.INPUT_IDS, topic), input.newId.array());
        }
        input.newId = null;
        input.isUnsaved = false;
        input.hasLost = false;
    }

    private Input of(String topic) {
        return inputs.computeIfAbsent(topic, unused -> new Input());
    }

    private static ByteString key(ByteString area, String topic) {
        return StoreKeys.join(area, ByteString.utf8(topic));
    }
}
