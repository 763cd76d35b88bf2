package io.tailrace.sink.webhook;

import io.tailrace.sink.common.rows.Hashes;
import io.tailrace.sink.common.rows.SinkEvent;
import org.apache.kafka.common.cache.Cache;
import org.apache.kafka.common.cache.LRUCache;
import org.apache.kafka.common.cache.SynchronizedCache;

/**
 * The last event that the receiver has taken of each recent row. A poll is written again from its start after a failure, so
 * without this a receiver that limits its rate would get the first requests for ever. It also spares it a delete's tombstone.
 * Thread-safe.
 */
final class Acknowledgements {
    /** Far more than the three polls that a task holds. */
    private static final int REMEMBERED_ROWS = 32_768;

    private record Row(String topic, int partition, long key) {
        Row(SinkEvent event) {
            this(event.topic(), event.record().originalKafkaPartition(), Hashes.number(event.identity()));
        }
    }

    /** The delete that withholds a row can have the version of the event before it. */
    private record Last(long version, boolean isDelete) {}

    private final Cache<Row, Last> rows = new SynchronizedCache<>(new LRUCache<>(REMEMBERED_ROWS));

    /** Whether the receiver has this event, or a later one of its row. */
    boolean has(SinkEvent event) {
        Last last = rows.get(new Row(event));
        return last != null
                && (last.version() > event.version()
                        || (last.version() == event.version() && (last.isDelete() || !event.isDelete())));
    }

    void add(SinkEvent event) {
        rows.put(new Row(event), new Last(event.version(), event.isDelete()));
    }
}
