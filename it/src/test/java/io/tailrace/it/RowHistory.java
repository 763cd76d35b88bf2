package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.it.TopicReader.Event;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Follows a row topic to the rows that it leaves, and asserts on the way that each key's history is one chain. */
public final class RowHistory implements AutoCloseable {
    private record Latest(long version, String row) {}

    private static final String NO_ROW = "null";

    private final String topic;
    private final TopicReader reader;
    private final Map<ByteBuffer, Latest> latest = new HashMap<>();
    private int events;

    public RowHistory(String topic) {
        this.topic = topic;
        reader = new TopicReader(topic);
    }

    /** As of the topic's present end, in no order that means anything. */
    public List<String> rows() {
        reader.drain(this::follow);
        return latest.values().stream()
                .map(Latest::row)
                .filter(row -> !row.equals(NO_ROW))
                .sorted()
                .toList();
    }

    /** How many it has followed so far, without tombstones. */
    public int events() {
        return events;
    }

    private void follow(Event event) {
        events++;
        Latest next = new Latest((Long) event.get("source.row_version"), event.text("after"));
        Latest last = Objects.requireNonNullElse(latest.put(event.key(), next), new Latest(0, NO_ROW));
        assertThat(next.version())
                .as("Monotonic: the version in %s, from %s to %s", topic, last.row(), next.row())
                .isGreaterThan(last.version());
        assertThat(event.text("before"))
                .as("before is the previous after in %s, on the way to %s", topic, next.row())
                .isEqualTo(last.row());
    }

    @Override
    public void close() {
        reader.close();
    }
}
