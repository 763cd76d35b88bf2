package io.tailrace.reconciler.recovery;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has RocksDB write its buffers to files. It looks for files that are due for compaction only then, and a quiet task would keep
 * a delete in memory, and the deleted values on disk, for as long as it runs. Streams has no API for this.
 */
final class WriteBufferFlush {
    /** Far below {@code CheckedStore.DELETE_RETENTION}, since a killed process goes on from its last files. */
    static final Duration INTERVAL = Duration.ofHours(1);

    private static final Logger LOG = LoggerFactory.getLogger(WriteBufferFlush.class);

    private WriteBufferFlush() {}

    /** Comes on the thread that owns the store, and does not wait for the files. */
    static void start(RocksDBStore store) {
        try (FlushOptions options = new FlushOptions().setWaitForFlush(false)) {
            RocksDB database = (RocksDB) read(RocksDBStore.class, "db", store);
            Object families = read(RocksDBStore.class, "cfAccessor", store);
            // Together, so that the files' offsets stay those of their rows.
            database.flush(options, List.of(database.getDefaultColumnFamily(), (ColumnFamilyHandle)
                    read(families.getClass().getSuperclass(), "offsetColumnFamilyHandle", families)));
        } catch (ReflectiveOperationException | RocksDBException e) {
            LOG.warn("The values of deleted rows may stay longer in state.dir: {}", e.toString());
        }
    }

    private static Object read(Class<?> type, String name, Object owner) throws ReflectiveOperationException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
