package io.tailrace.sink.iceberg.index;

import io.tailrace.sink.common.spi.TableBlockedException;
import io.tailrace.sink.iceberg.settings.IcebergSettings;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.slf4j.LoggerFactory;

/**
 * A task's key indexes, in one RocksDB, so that its memory does not grow with tables or rows. All that it holds can be read from
 * the tables again. So it has no log, is made on first use, and goes with the task. Several threads may use it.
 */
public final class IndexStore implements AutoCloseable {
    private static final String FOLDER = "tailrace-iceberg-index-";
    private static final long WRITE_BUFFER_BYTES = 32 << 20;
    private static final long CACHE_BYTES = 64 << 20;
    private static final int BLOOM_BITS = 10;

    /** Of the write buffer. Without this filter, looking there for new keys is half the cost of a lookup. */
    private static final double BLOOM_SHARE = 0.03;

    interface Work<T> {
        T on(RocksDB db) throws RocksDBException;
    }

    private final Path parent;
    private final AtomicInteger spaces = new AtomicInteger();

    /** A call into a closed RocksDB ends the process. */
    private final ReadWriteLock inUse = new ReentrantReadWriteLock();

    private final Deque<AutoCloseable> natives = new ArrayDeque<>();
    private @Nullable RocksDB db;
    private boolean isClosed;

    public IndexStore(Path parent) {
        this.parent = parent;
    }

    /** A prefix that no key has had. */
    int newSpace() {
        return spaces.incrementAndGet();
    }

    <T> T use(Work<T> work) {
        inUse.readLock().lock();
        try {
            if (isClosed) {
                throw new CancellationException();
            }
            return work.on(opened());
        } catch (RocksDBException | IOException e) {
            throw new TableBlockedException("Cannot keep the key index in " + parent + " (" + e
                    + "). Make room there, or set " + IcebergSettings.INDEX_DIR + ".");
        } finally {
            inUse.readLock().unlock();
        }
    }

    private synchronized RocksDB opened() throws IOException, RocksDBException {
        if (db == null) {
            RocksDB.loadLibrary();
            Options options = options();
            // One at a time, or a task could take another's new folder for a dead one.
            synchronized (IndexStore.class) {
                removeDead(options);
                String folder = Files.createTempDirectory(parent, FOLDER).toString();
                natives.push(() -> RocksDB.destroyDB(folder, options));
                db = own(RocksDB.open(options, folder));
            }
        }
        return db;
    }

    private Options options() {
        BlockBasedTableConfig tables = new BlockBasedTableConfig()
                .setBlockCache(own(new LRUCache(CACHE_BYTES)))
                .setFilterPolicy(own(new BloomFilter(BLOOM_BITS)))
                .setIndexType(IndexType.kTwoLevelIndexSearch)
                .setPartitionFilters(true)
                .setCacheIndexAndFilterBlocks(true);
        return own(new Options())
                .setCreateIfMissing(true)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setWriteBufferSize(WRITE_BUFFER_BYTES)
                .setMemtableWholeKeyFiltering(true)
                .setMemtablePrefixBloomSizeRatio(BLOOM_SHARE)
                .setAvoidFlushDuringShutdown(true)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setTableFormatConfig(tables);
    }

    private <T extends AutoCloseable> T own(T resource) {
        natives.push(resource);
        return resource;
    }

    /** Those that killed workers have left. RocksDB refuses to destroy one that is in use. */
    private void removeDead(Options options) throws IOException {
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(Files.createDirectories(parent), FOLDER + "*")) {
            for (Path folder : folders) {
                try {
                    RocksDB.destroyDB(folder.toString(), options);
                } catch (RocksDBException e) {
                    // It is another task's.
                }
            }
        }
    }

    @Override
    public void close() {
        inUse.writeLock().lock();
        try {
            isClosed = true;
            while (!natives.isEmpty()) {
                natives.pop().close();
            }
        } catch (Exception e) {
            LoggerFactory.getLogger(IndexStore.class)
                    .warn("Cannot remove the key index in {}: {}", parent, e.toString());
        } finally {
            inUse.writeLock().unlock();
        }
    }
}
